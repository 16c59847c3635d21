/* The servers as they stood at a decision, as WHY's table and the lines round it. Call these from a
 * sink. */
#ifndef LBSH_STUDY_EXPLAIN_SCENE_H
#define LBSH_STUDY_EXPLAIN_SCENE_H

#include "core/core.h"
#include "report/table.h"

/* Fills an empty table. Of many servers it shows those that mattered, and returns how many it
 * left out. */
uint32_t scene_tabulate(struct table *table, const struct core *core,
                        const struct decision *decision);

/* The line above the table, which says what decided. */
void scene_write_ruling(struct buffer *out, const struct core *core,
                        const struct decision *decision);

/* The lines below it: how many servers it leaves out, the policy's reason, and how old the loads
 * were. */
void scene_write_footnotes(struct buffer *out, const struct core *core,
                           const struct decision *decision, uint32_t left_out);

#endif
