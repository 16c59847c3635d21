/* What STATUS adds once there are faults, health checks or queues. */
#ifndef LBSH_SHELL_COMMANDS_LOOK_STATUS_NOTES_H
#define LBSH_SHELL_COMMANDS_LOOK_STATUS_NOTES_H

#include "base/buffer.h"
#include "core/core.h"

/* Appends what is true and what is believed of a server, where there is anything to say. */
void status_write_health(struct buffer *out, const struct core *core, server_id server);

/* Appends a line on those who wait at the balancers, if any do. */
void status_write_queue(struct buffer *out, const struct core *core);

/* Whole lines on what the autoscaler wants; nothing while it is off. */
void status_write_scaling(struct buffer *out, const struct core *core);

#endif
