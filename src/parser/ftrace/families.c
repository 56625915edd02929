#include "parser/proto/packet.h"

const struct packet_family ftrace_families[] = {
    {0},
};
