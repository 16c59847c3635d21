#include "base/pairing.h"

#include <stdbool.h>

static bool is_before(const struct pairing_node *a, const struct pairing_node *b)
{
    return a->key != b->key ? a->key < b->key : (a->turn - b->turn) >> 31;
}

/* Of two roots, the later becomes the first child of the earlier. */
static uint32_t meld(struct pairing_node *nodes, uint32_t a, uint32_t b)
{
    if (a == PAIRING_EMPTY || b == PAIRING_EMPTY)
        return a == PAIRING_EMPTY ? b : a;
    const uint32_t parent = is_before(&nodes[b], &nodes[a]) ? b : a;
    const uint32_t child = parent == a ? b : a;
    nodes[child].previous = parent;
    nodes[child].next = nodes[parent].child;
    if (nodes[parent].child != PAIRING_EMPTY)
        nodes[nodes[parent].child].previous = child;
    nodes[parent].child = child;
    return parent;
}

/* Melds siblings in pairs from the left, and then the pairs from the right. */
static uint32_t meld_siblings(struct pairing_node *nodes, uint32_t first)
{
    uint32_t pairs = PAIRING_EMPTY;
    while (first != PAIRING_EMPTY) {
        const uint32_t second = nodes[first].next;
        const uint32_t third = second == PAIRING_EMPTY ? PAIRING_EMPTY : nodes[second].next;
        const uint32_t pair = meld(nodes, first, second);
        nodes[pair].next = pairs;
        pairs = pair;
        first = third;
    }
    uint32_t root = PAIRING_EMPTY;
    while (pairs != PAIRING_EMPTY) {
        const uint32_t pair = pairs;
        pairs = nodes[pair].next;
        root = meld(nodes, root, pair);
    }
    return root;
}

void pairing_add(struct pairing_node *nodes, uint32_t *root, uint32_t id)
{
    nodes[id].child = PAIRING_EMPTY;
    *root = meld(nodes, *root, id);
}

void pairing_remove(struct pairing_node *nodes, uint32_t *root, uint32_t id)
{
    const struct pairing_node node = nodes[id];
    if (id == *root) {
        *root = PAIRING_EMPTY;
    } else {
        struct pairing_node *before = &nodes[node.previous];
        *(before->child == id ? &before->child : &before->next) = node.next;
        if (node.next != PAIRING_EMPTY)
            nodes[node.next].previous = node.previous;
    }
    *root = meld(nodes, *root, meld_siblings(nodes, node.child));
}
