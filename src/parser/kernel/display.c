/* The display hardware of Pixel phones: late frames, underruns and panel settings. */
#include "parser/kernel/families.h"

/* A track for each value of one number, which ends its name. */
#define TRACKS(type, dimension, name)                      \
    &(const struct track_kind)                             \
    {                                                      \
        type, TRACK_OF_SLICES, {{dimension}}, name "[{0}]" \
    }

#define FRAME_ARGS                                                                      \
    SAME(display_id, ARG_INT), SAME(output_id, ARG_INT), SAME(frames_pending, ARG_INT), \
        SAME(te_count, ARG_INT)

#define FRAME_FAULT(fault, ...)                                                              \
    RULES(dpu_disp_##fault,                                                                  \
          {INSTANT, TRACKS("disp_" #fault, "panel_index", #fault), .on = {FIELD(output_id)}, \
           .name = TEXT(#fault), .args = ARGS(__VA_ARGS__)})

#define PANEL_SETTINGS(event, ...)                                                            \
    RULES(event, {INSTANT, TRACKS(#event, "panel_index", #event), .on = {FIELD(panel_index)}, \
                  .name = TEXT(#event),                                                       \
                  .args = ARGS(__VA_ARGS__, SAME(min_rr, ARG_INT), SAME(max_rr, ARG_INT),     \
                               SAME(te_freq, ARG_INT))})

static const struct track_kind vblank_irq_kind = {
    "disp_vblank_irq_enable", TRACK_OF_SLICES, {{"display_id"}}, .name = "vblank_irq_en[{0}]"};

const struct ftrace_handler display_handlers[] = {
    FRAME_FAULT(frame_start_timeout, FRAME_ARGS),
    FRAME_FAULT(frame_start_missing, FRAME_ARGS),
    FRAME_FAULT(frame_done_timeout, FRAME_ARGS, SAME(during_disable, ARG_INT)),
    FRAME_FAULT(frame_done_missing, FRAME_ARGS),
    PANEL_SETTINGS(panel_settings_lite, SAME(vrr, ARG_BOOL)),
    PANEL_SETTINGS(panel_settings_full, SAME(hbm, ARG_BOOL), SAME(irc, ARG_INT),
                   SAME(h_pwm, ARG_BOOL), SAME(fi_auto, ARG_BOOL), SAME(fi_manual, ARG_BOOL),
                   SAME(early_exit, ARG_BOOL)),
    RULES(dpu_disp_dpu_underrun, {INSTANT, TRACKS("disp_dpu_underrun", "display_id", "underrun"),
                                  .on = {FIELD(id)}, .name = TEXT("disp_dpu_underrun"),
                                  .args = ARGS(SAME(vsync_count, ARG_INT),
                                               {"pending_frame", ARG_INT, FIELD(frames_pending)})}),
    RULES(dpu_disp_dpu_line_underrun,
          {INSTANT, TRACKS("disp_dpu_line_underrun", "display_id", "line_underrun"),
           .on = {FIELD(id)}, .name = TEXT("disp_line_dpu_underrun"),
           .args = ARGS(SAME(vsync_count, ARG_INT), SAME(frames_pending, ARG_INT))}),
    RULES(gram_collision, {INSTANT, TRACKS("ddic_underrun", "panel_index", "ddic_underrun"),
                           .on = {FIELD(panel_index)}, .name = TEXT("ddic_underrun"),
                           .args = ARGS(SAME(collision_cnt, ARG_INT))}),
    RULES(dpu_disp_vblank_irq_enable,
          {BEGIN, &vblank_irq_kind, .on = {FIELD(output_id)},
           .name = TEXT("disp_vblank_irq_enable"),
           .args = ARGS({"display_id", ARG_INT, FIELD(id)}, SAME(output_id, ARG_INT)),
           .when = {IF_NONZERO, FIELD(enable)}},
          {END, &vblank_irq_kind, .on = {FIELD(output_id)}, .when = {IF_ZERO, FIELD(enable)}}),
    {0},
};
