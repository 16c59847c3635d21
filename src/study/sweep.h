/* The keys and values of a COMPARE, and the variant that each combination of them makes. */
#ifndef LBSH_STUDY_SWEEP_H
#define LBSH_STUDY_SWEEP_H

#include "report/table.h"
#include "study/replay.h"

enum { SWEEP_MAX_KEYS = 6, SWEEP_MAX_ROWS = 10000 };

enum sweep_kind { SWEEP_SETTING, SWEEP_RULES, SWEEP_SERVERS, SWEEP_RATE };

struct sweep_value {
    struct setting_text text;
    double number; /* NAN where it is no number; a time is in seconds */
};

struct sweep_key {
    const char *name;
    enum sweep_kind kind;
    enum setting_id setting;
    bool is_time;
    struct sweep_value *values;
    size_t count;
    size_t capacity;
};

/* A zeroed sweep has no keys. */
struct sweep {
    struct sweep_key keys[SWEEP_MAX_KEYS];
    size_t key_count;
};

void sweep_free(struct sweep *sweep);

bool sweep_is_key(struct text name);

/* Adds a key with its values: a list a,b,c, where each may be a range 8..16 or 10..90..20. */
bool sweep_add(struct sweep *sweep, struct text name, struct text values, struct error *error);

bool sweep_has(const struct sweep *sweep, enum sweep_kind kind);
size_t sweep_rows(const struct sweep *sweep);

/* How many rows apart a key's neighbouring values are. */
size_t sweep_stride(const struct sweep *sweep, size_t key);

/* Which of a key's values a row has. The last key changes fastest. */
size_t sweep_value_index(const struct sweep *sweep, size_t row, size_t key);
const struct sweep_value *sweep_value(const struct sweep *sweep, size_t row, size_t key);

/* All of the variant but `like` and `run`. */
struct variant sweep_variant(const struct sweep *sweep, size_t row);

/* Programs get a number where there is one. People get "off" for 0, and no rounding. */
struct cell sweep_cell(const struct sweep *sweep, size_t row, size_t key, bool for_people);

/* Appends "policy=random servers=8", without the key numbered `skip`. */
void sweep_write_row(struct buffer *out, const struct sweep *sweep, size_t row, size_t skip);

/* Reads a rate: 90, or 90/s, 5400/m, 3/h. */
bool rate_parse(struct text text, double *rate, struct error *error);

#endif
