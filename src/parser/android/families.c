#include "parser/proto/packet.h"

const struct packet_family android_families[] = {
    {0},
};
