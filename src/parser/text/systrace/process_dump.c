#include "parser/text/systrace/process_dump.h"

#include "model/threads.h"
#include "parser/text.h"

enum { PROCESS_PID = 1, PROCESS_PARENT = 2, PROCESS_NAME = 8, PROCESS_COLUMNS = 10 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 3 };

void process_dump_read(struct import *import, struct bytes text)
{
    bool lists_threads = false;
    while (text.size) {
        struct bytes line = bytes_trim(take_line(&text)), rest = line, words[PROCESS_COLUMNS];
        for (size_t i = 0; i < PROCESS_COLUMNS; i++)
            words[i] = take_word(&rest);
        int64_t pid = 0, other = 0;
        if (!line.size || bytes_start_with(line, PROCESS_DUMP_HEADING))
            continue;
        if (bytes_equal(words[0], BYTES("USER")) && bytes_equal(words[1], BYTES("PID"))) {
            lists_threads = bytes_equal(words[THREAD_TID], BYTES("TID"));
        } else if (!words[lists_threads ? THREAD_NAME : PROCESS_COLUMNS - 1].size) {
            import_count(import, STAT_tracemill_process_dump_lines_skipped);
        } else if (!bytes_to_int(words[lists_threads ? THREAD_PID : PROCESS_PID], 10, &pid) ||
                   !bytes_to_int(words[lists_threads ? THREAD_TID : PROCESS_PARENT], 10, &other)) {
            import_count(import, STAT_systrace_parse_failure);
        } else if (lists_threads) {
            struct bytes name = bytes_after(line, (size_t)(words[THREAD_NAME].data - line.data));
            thread_set_name(import, thread_get_in_process(import, other, pid),
                            intern(import->db, name), THREAD_NAME_OTHER);
        } else {
            uint32_t parent = process_get(import, other);
            process_set_parent(
                import, name_process(import, pid, intern(import->db, words[PROCESS_NAME])), parent);
        }
    }
}
