#include "parser/profiles/memory_graph.h"

/* The working values of one node. */
struct account {
    uint32_t last_edge; /* Of those that it owns by; earlier_edges has the rest. Or NO_ID. */
    uint32_t waiting;   /* For children and owners. */
    /* The deepest ancestor that has this node's bytes twice: also through the target of an edge
     * from this node or from one above it. Or NO_ID. */
    uint32_t doubled_in;
    bool is_owned, has_sized_owner;
    uint64_t largest_owner;
    uint64_t children_size;           /* Without what is doubled. */
    uint64_t not_owning, not_owned;   /* Its bytes under no descendant's edge, out or in. */
    double owning_share, owned_share; /* The parts of its bytes that edges leave to it. */
};

struct sizing {
    struct memory_node *nodes;
    const struct memory_edge *edges;
    size_t node_count, edge_count;
    struct account *accounts;
    uint32_t *earlier_edges;
    uint32_t *order; /* Children and owners first. */
};

/* An owner's bid for the bytes of a target. */
struct claim {
    struct memory_edge edge;
    uint64_t size;
};

static uint32_t target_of(const struct sizing *sizing, uint32_t node)
{
    uint32_t edge = sizing->accounts[node].last_edge;
    return edge == NO_ID ? NO_ID : sizing->edges[edge].target;
}

static uint32_t common_ancestor(const struct memory_node *nodes, uint32_t a, uint32_t b)
{
    while (a != b && a != NO_ID && b != NO_ID) {
        if (nodes[a].depth >= nodes[b].depth)
            a = nodes[a].parent;
        else
            b = nodes[b].parent;
    }
    return a == b ? a : NO_ID;
}

static void open_accounts(struct sizing *sizing)
{
    const struct memory_node *nodes = sizing->nodes;
    struct account *accounts = sizing->accounts;
    for (size_t i = 0; i < sizing->node_count; i++)
        accounts[i] = (struct account){.last_edge = NO_ID, .owning_share = 1, .owned_share = 1};
    for (uint32_t i = 0; i < sizing->edge_count; i++) {
        const struct memory_edge *edge = &sizing->edges[i];
        sizing->earlier_edges[i] = accounts[edge->owner].last_edge;
        accounts[edge->owner].last_edge = i;
        accounts[edge->target].is_owned = true;
        accounts[edge->target].waiting++;
    }
    for (uint32_t i = 0; i < sizing->node_count; i++) {
        uint32_t parent = nodes[i].parent, inherited = NO_ID;
        if (parent != NO_ID) {
            accounts[parent].waiting++;
            inherited = accounts[parent].doubled_in;
        }
        uint32_t own = common_ancestor(nodes, parent, target_of(sizing, i));
        /* Both are ancestors, so the later is the deeper. */
        accounts[i].doubled_in =
            own != NO_ID && (inherited == NO_ID || own > inherited) ? own : inherited;
    }
}

static bool find_order(struct sizing *sizing)
{
    struct account *accounts = sizing->accounts;
    size_t count = 0;
    for (uint32_t i = 0; i < sizing->node_count; i++)
        if (!accounts[i].waiting)
            sizing->order[count++] = i;
    for (size_t next = 0; next < count; next++) {
        uint32_t node = sizing->order[next], parent = sizing->nodes[node].parent;
        if (parent != NO_ID && !--accounts[parent].waiting)
            sizing->order[count++] = parent;
        for (uint32_t e = accounts[node].last_edge; e != NO_ID; e = sizing->earlier_edges[e])
            if (!--accounts[sizing->edges[e].target].waiting)
                sizing->order[count++] = sizing->edges[e].target;
    }
    bool is_complete = count == sizing->node_count;
    for (uint32_t i = (uint32_t)sizing->node_count; i--;)
        if (accounts[i].waiting)
            sizing->order[count++] = i;
    return is_complete;
}

/* Completes the node's size, and passes it on to its parent and to what it owns. */
static void settle_size(const struct sizing *sizing, uint32_t index)
{
    struct memory_node *node = &sizing->nodes[index];
    struct account *accounts = sizing->accounts, *own = &accounts[index];
    node->has_size |= node->has_children || own->has_sized_owner;
    node->size = MAX(MAX(node->size, own->children_size), own->largest_owner);
    if (node->has_children && !node->names_its_rest)
        node->rest = node->size - own->children_size;

    const uint64_t direct = node->has_children ? node->rest : node->size;
    own->not_owning += direct;
    own->not_owned += direct;
    if (own->doubled_in != NO_ID)
        accounts[own->doubled_in].children_size -= direct;
    if (node->parent != NO_ID) {
        struct account *parent = &accounts[node->parent];
        parent->children_size += own->children_size + direct;
        parent->not_owning += own->last_edge == NO_ID ? own->not_owning : 0;
        parent->not_owned += own->is_owned ? node->size - own->largest_owner : own->not_owned;
    }
    for (uint32_t e = own->last_edge; e != NO_ID; e = sizing->earlier_edges[e]) {
        struct account *target = &accounts[sizing->edges[e].target];
        target->has_sized_owner |= node->has_size;
        target->largest_owner = MAX(target->largest_owner, node->size);
    }
}

static int compare_claims(const void *first, const void *second)
{
    const struct claim *a = first, *b = second;
    if (a->edge.target != b->edge.target)
        return COMPARE(a->edge.target, b->edge.target);
    if (a->edge.importance != b->edge.importance)
        return COMPARE(b->edge.importance, a->edge.importance);
    return a->size != b->size ? COMPARE(a->size, b->size) : COMPARE(a->edge.owner, b->edge.owner);
}

/* Claims are taken to cover the target's bytes from the first on. Each stretch that no more
 * important claim has taken is split among the equal ones that reach it. Returns the next target's
 * first claim. */
static const struct claim *divide_target(struct account *accounts, const struct claim *claim,
                                         const struct claim *end)
{
    const uint32_t target = claim->edge.target;
    uint64_t taken = 0;
    while (claim < end && claim->edge.target == target) {
        const struct claim *equals_end = claim;
        while (equals_end < end && equals_end->edge.target == target &&
               equals_end->edge.importance == claim->edge.importance)
            equals_end++;
        for (double granted = 0; claim < equals_end; claim++) {
            if (claim->size > taken) {
                granted += (double)(claim->size - taken) / (double)(equals_end - claim);
                taken = claim->size;
            }
            if (claim->size)
                accounts[claim->edge.owner].owning_share = granted / (double)claim->size;
        }
    }
    /* Owners of the target's children may have left less than its own owners take. */
    uint64_t available = accounts[target].not_owned;
    if (available)
        accounts[target].owned_share =
            (double)(available - MIN(taken, available)) / (double)available;
    return claim;
}

static void divide_shared_bytes(const struct sizing *sizing)
{
    VEC(struct claim) claims = {0};
    for (size_t i = 0; i < sizing->edge_count; i++)
        VEC_PUSH(&claims, (struct claim){sizing->edges[i],
                                         sizing->accounts[sizing->edges[i].owner].not_owning});
    VEC_SORT(&claims, compare_claims);
    for (const struct claim *claim = claims.items; claim && claim < claims.items + claims.count;)
        claim = divide_target(sizing->accounts, claim, claims.items + claims.count);
    VEC_FREE(&claims);
}

/* Turns the node's own shares into those that are left after all that is above it. */
static void inherit_shares(const struct sizing *sizing, uint32_t index)
{
    const struct memory_node *node = &sizing->nodes[index];
    struct account *accounts = sizing->accounts, *own = &accounts[index];
    if (!node->has_size)
        return;
    uint32_t target = target_of(sizing, index);
    if (target != NO_ID)
        own->owning_share *= accounts[target].owning_share;
    else if (node->parent != NO_ID)
        own->owning_share = accounts[node->parent].owning_share;
    if (node->parent != NO_ID)
        own->owned_share *= accounts[node->parent].owned_share;
}

static uint64_t share_of(uint64_t size, const struct account *account)
{
    double share = (double)size * account->owning_share * account->owned_share;
    return share < 0x1p64 ? (uint64_t)share : size;
}

static void settle_effective_size(const struct sizing *sizing, uint32_t index)
{
    struct memory_node *node = &sizing->nodes[index];
    node->effective_rest = share_of(node->rest, &sizing->accounts[index]);
    if (!node->has_size)
        node->effective_size = 0;
    else if (!node->states_effective_size)
        node->effective_size += node->has_children ? node->effective_rest
                                                   : share_of(node->size, &sizing->accounts[index]);
    if (node->parent != NO_ID && !sizing->nodes[node->parent].states_effective_size)
        sizing->nodes[node->parent].effective_size += node->effective_size;
}

bool memory_graph_compute_sizes(struct memory_graph *graph)
{
    const size_t count = graph->nodes.count;
    struct sizing sizing = {
        .nodes = graph->nodes.items,
        .edges = graph->edges.items,
        .node_count = count,
        .edge_count = graph->edges.count,
        .accounts = pool_alloc(count * sizeof(struct account)),
        .earlier_edges = pool_alloc(graph->edges.count * sizeof(uint32_t)),
        .order = pool_alloc(count * sizeof(uint32_t)),
    };
    open_accounts(&sizing);
    bool is_acyclic = find_order(&sizing);
    for (size_t i = 0; i < count; i++)
        settle_size(&sizing, sizing.order[i]);
    divide_shared_bytes(&sizing);
    for (size_t i = count; i--;)
        inherit_shares(&sizing, sizing.order[i]);
    for (uint32_t i = (uint32_t)count; i--;)
        settle_effective_size(&sizing, i);

    pool_release(sizing.accounts, count * sizeof(struct account));
    pool_release(sizing.earlier_edges, sizing.edge_count * sizeof(uint32_t));
    pool_release(sizing.order, count * sizeof(uint32_t));
    return is_acyclic;
}
