#include "parser/proto/packet.h"

const struct packet_family track_event_families[] = {
    {0},
};
