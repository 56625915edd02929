#include "parser/proto/packet.h"

const struct packet_family system_families[] = {
    {0},
};
