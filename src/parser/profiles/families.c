#include "parser/proto/packet.h"

const struct packet_family profiles_families[] = {
    {0},
};
