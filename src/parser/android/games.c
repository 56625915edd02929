/* The settings with which Android runs each game in each of its modes. */
#include "generated/tables/android.h"
#include "parser/android/android.h"

enum { STANDARD_MODE = 1, PERFORMANCE_MODE, BATTERY_MODE };

static void set_mode(const GameInterventionList__Mode *mode, int64_t *supported, double *downscale,
                     int64_t *use_angle, double *fps)
{
    *supported = true;
    *downscale = mode->resolution_downscale;
    *use_angle = mode->use_angle != 0;
    *fps = mode->fps;
}

static void add_game(struct database *db, const GameInterventionList__Game *game)
{
    struct android_game_intervention_list_row *row = android_game_intervention_list_row_add(db);
    row->package_name = FIELD_STRING(db, game, name);
    row->uid = game->uid;
    row->current_mode = game->current_mode;
    row->standard_mode_supported = row->perf_mode_supported = row->battery_mode_supported = false;
    for (size_t i = 0; i < game->n_game_mode_info; i++) {
        const GameInterventionList__Mode *mode = game->game_mode_info[i];
        if (mode->mode == STANDARD_MODE)
            set_mode(mode, &row->standard_mode_supported, &row->standard_mode_downscale,
                     &row->standard_mode_use_angle, &row->standard_mode_fps);
        else if (mode->mode == PERFORMANCE_MODE)
            set_mode(mode, &row->perf_mode_supported, &row->perf_mode_downscale,
                     &row->perf_mode_use_angle, &row->perf_mode_fps);
        else if (mode->mode == BATTERY_MODE)
            set_mode(mode, &row->battery_mode_supported, &row->battery_mode_downscale,
                     &row->battery_mode_use_angle, &row->battery_mode_fps);
    }
}

void game_interventions_apply(struct import *import, const struct packet *packet)
{
    GameInterventionList *list = PACKET_UNPACK(import, packet->payload, game_intervention_list);
    if (!list)
        return;
    stats_set(import->stats, STAT_game_intervention_has_read_errors, list->read_error != 0);
    stats_set(import->stats, STAT_game_intervention_has_parse_errors, list->parse_error != 0);
    for (size_t i = 0; i < list->n_game_packages; i++)
        add_game(import->db, list->game_packages[i]);
    PACKET_FREE(list);
}
