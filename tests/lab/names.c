#include "lab/names.h"
#include "support/support.h"

Test(lab_names, numbers_and_ids_fold_and_words_stay)
{
    static const char *const cases[][2] = {
        {"HWC release fence 15876 has signaled", "HWC release fence # has signaled"},
        {"vsync in 63.85ms", "vsync in #.#ms"},
        {"binder:3067_3", "binder:#_#"},
        {"run(Lambda@fcdeaab) at 0xdead", "run(Lambda@#) at #"},
        {"Surface(name=593c20 Splash)", "Surface(name=# Splash)"},
        {"job 123e4567-e89b-12d3-a456-426614174000 done", "job #-#-#-#-# done"},
        {"/data/app/~~QUmg9a_MQDTaRts_PVGxtA==/a.b-f09uJx9iCW8zdv2xR59utg==/base.apk",
         "/data/app/~~#==/a.b-#==/base.apk"},
        {"V8.Execute", "V8.Execute"},
        {"Choreographer#doFrame decade faded", "Choreographer#doFrame decade faded"},
        /* As they are stored, with the trailing digits gone. */
        {"token 7fa3b#", "token #"},
        {"Lambda@f#", "Lambda@#"},
        {"at 0x#", "at #"},
        {"FT#finish##", "FT#finish##"},
        {"token 7fa3b# on machine 12", "token # on machine 12"},
        {"on machine 1 and 2", "on machine # and #"},
        {"", ""},
    };
    struct buffer folded = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(name_fold(&folded, cases[i][0]).data, cases[i][1]);
}
