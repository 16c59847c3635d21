/* Pairing heaps: any number of them in one array of nodes, each known by its root, which has the
 * least key. They need no memory of their own, so a record can move from one to another without a
 * chance of failure. Adding is O(1) and removing O(log n), amortised. */
#ifndef LBSH_BASE_PAIRING_H
#define LBSH_BASE_PAIRING_H

#include <stdint.h>

#define PAIRING_EMPTY UINT32_MAX

struct pairing_node {
    double key;
    uint32_t turn; /* the earlier wins a tie; counts up, and may wrap */
    uint32_t child;
    uint32_t next;
    uint32_t previous; /* its elder sibling, or else its parent */
};

/* The node has its key and turn, and is in no heap. */
void pairing_add(struct pairing_node *nodes, uint32_t *root, uint32_t id);

/* The node is in that heap. It keeps its key and turn. */
void pairing_remove(struct pairing_node *nodes, uint32_t *root, uint32_t id);

#endif
