#include "parser/graphics/jank.h"

#include "generated/wire/graphics.h"

enum culprit { NOBODY, APP, COMPOSITOR };

/* In the order in which they are listed. */
static const struct {
    uint32_t bit;
    enum culprit culprit;
    const char *name;
} reasons[] = {
    {FrameTimelineEvent_JANK_SF_SCHEDULING, COMPOSITOR, "SurfaceFlinger Scheduling"},
    {FrameTimelineEvent_JANK_PREDICTION_ERROR, COMPOSITOR, "Prediction Error"},
    {FrameTimelineEvent_JANK_DISPLAY_HAL, COMPOSITOR, "Display HAL"},
    {FrameTimelineEvent_JANK_SF_CPU_DEADLINE_MISSED, COMPOSITOR,
     "SurfaceFlinger CPU Deadline Missed"},
    {FrameTimelineEvent_JANK_SF_GPU_DEADLINE_MISSED, COMPOSITOR,
     "SurfaceFlinger GPU Deadline Missed"},
    {FrameTimelineEvent_JANK_APP_DEADLINE_MISSED, APP, "App Deadline Missed"},
    {FrameTimelineEvent_JANK_APP_RESYNCED_JITTER, APP, "App Resynced Jitter"},
    {FrameTimelineEvent_JANK_BUFFER_STUFFING, NOBODY, "Buffer Stuffing"},
    {FrameTimelineEvent_JANK_UNKNOWN, APP, "Unknown Jank"},
    {FrameTimelineEvent_JANK_SF_STUFFING, NOBODY, "SurfaceFlinger Stuffing"},
    {FrameTimelineEvent_JANK_DROPPED, NOBODY, "Dropped Frame"},
    {FrameTimelineEvent_JANK_NON_ANIMATING, NOBODY, "Non Animating"},
    {FrameTimelineEvent_JANK_DISPLAY_NOT_ON, NOBODY, "Display not ON"},
    {FrameTimelineEvent_JANK_DISPLAY_MODE_CHANGE_IN_PROGRESS, NOBODY, "ModeChange in progress"},
    {FrameTimelineEvent_JANK_DISPLAY_POWER_MODE_CHANGE_IN_PROGRESS, NOBODY,
     "PowerModeChange in progress"},
};

string_id jank_reasons(struct database *db, uint32_t jank)
{
    if (jank == FrameTimelineEvent_JANK_UNSPECIFIED)
        return intern_c(db, "Unspecified");
    if (jank == FrameTimelineEvent_JANK_NONE)
        return intern_c(db, "None");
    struct buffer list = {0};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (jank & reasons[i].bit)
            buffer_printf(&list, "%s%s", list.count ? ", " : "", reasons[i].name);
    string_id id = intern(db, buffer_bytes(&list));
    VEC_FREE(&list);
    return id;
}

static bool blames(uint32_t jank, enum culprit culprit)
{
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if ((jank & reasons[i].bit) && reasons[i].culprit == culprit)
            return true;
    return false;
}

static const char *blameless_tag(uint32_t jank, bool dropped)
{
    if (jank == FrameTimelineEvent_JANK_UNSPECIFIED)
        return "Unspecified";
    if (jank == FrameTimelineEvent_JANK_SF_STUFFING)
        return "SurfaceFlinger Stuffing";
    if (dropped)
        return "Dropped Frame";
    bool unseen = jank == FrameTimelineEvent_JANK_NON_ANIMATING ||
                  jank == FrameTimelineEvent_JANK_DISPLAY_NOT_ON ||
                  jank == FrameTimelineEvent_JANK_DISPLAY_POWER_MODE_CHANGE_IN_PROGRESS;
    return unseen ? "Non-perceivable Jank" : "No Jank";
}

const char *jank_tag_of_display(uint32_t jank)
{
    return blames(jank, COMPOSITOR) ? "Self Jank"
                                    : blameless_tag(jank, jank == FrameTimelineEvent_JANK_DROPPED);
}

const char *jank_tag_of_surface(uint32_t jank, bool dropped)
{
    if (blames(jank, APP))
        return "Self Jank";
    if (blames(jank, COMPOSITOR))
        return "Other Jank";
    return jank == FrameTimelineEvent_JANK_BUFFER_STUFFING ? "Buffer Stuffing"
                                                           : blameless_tag(jank, dropped);
}
