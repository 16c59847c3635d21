/* The product, as the tests of random steps see it: a simulation that takes steps and notes its
 * decisions. Only product.c knows what lies within the core. */
#ifndef LBSH_TESTS_UNIT_CORE_PRODUCT_H
#define LBSH_TESTS_UNIT_CORE_PRODUCT_H

#include "study/figures.h"
#include "study/simulation.h"
#include "unit/core/step.h"

/* It must not be moved once started. */
struct product {
    struct sink sink;
    struct simulation simulation;
    struct placements decided; /* by the last product_run or product_run_out */
    bool overfilled;           /* some decision was for a server that was full or down */
};

/* After a failure there is nothing to free. */
bool product_start(struct product *product, const struct outset *outset, uint64_t hash_seed);
void product_free(struct product *product);

bool product_run(struct product *product, const struct step *step);

/* All the figures, from a copy whose work runs to its end. False unless that copy is then sound,
 * with nobody away. */
bool product_run_out(struct product *product, struct figures *figures);

/* The figures that need no running out. */
struct figures product_counts(const struct product *product);

/* False if there is no figure of that name. */
bool product_figure(const struct figures *figures, const char *name, double *value);

micros product_now(const struct product *product);
uint32_t product_load(const struct product *product, uint32_t server);

/* Whether the core's invariants hold, and every decision so far was for a server that it fitted. */
bool product_is_sound(const struct product *product);

/* The policies, by the product's own list. */
uint32_t policy_total(void);
const char *policy_name_at(uint32_t index);

#endif
