/* A file's bytes as UTF-8, whether it is plain, gzipped, UTF-16 with a byte order mark, or both.
 * A read returns as soon as there is anything to give, so nothing is delayed on a pipe. */
#ifndef LBSH_INPUT_DECODER_H
#define LBSH_INPUT_DECODER_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

struct decoder;

/* Reads from `descriptor`, or from `memory` if that is -1. Owns neither. NULL without memory. */
struct decoder *decoder_new(int descriptor, struct text memory);
void decoder_free(struct decoder *decoder);

enum { DECODER_LEAST_ROOM = 16 };

/* Gives 1 to `room` bytes, or 0 at the end. `room` is at least DECODER_LEAST_ROOM. A signal
 * during a wait fails with ERROR_INTERRUPTED, after which reading can go on. */
bool decoder_read(struct decoder *decoder, char *out, size_t room, size_t *length,
                  struct error *error);

/* How many of the file's own bytes have been read. */
uint64_t decoder_consumed(const struct decoder *decoder);

/* If it is not allowed, a read that would wait fails as if a signal had come. At first it is. */
void decoder_allow_waiting(struct decoder *decoder, bool is_allowed);

#endif
