#include "parser/proto/packet.h"

const struct packet_family graphics_families[] = {
    {0},
};
