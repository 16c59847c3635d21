/* The ways in which a line falls into named fields: by labels of its own (JSON and LTSV), a
 * pattern, a #Fields: line, or a table's header. A reader is offered lines until one of them gives
 * it columns; it then starts the rows, and reads the rest. Each begins zeroed. Errors name no
 * place: that is put in from `reading->line`. */
#ifndef LBSH_IMPORT_LOG_READERS_H
#define LBSH_IMPORT_LOG_READERS_H

#include "import/log/extras.h"

#include <csv.h>
#include <json-c/json.h>

enum fate {
    FATE_FOREIGN, /* the line is not the reader's, and is not counted yet */
    FATE_TAKEN,
    FATE_ERROR,
};

enum { DEEPEST_MEMBER = 4 };

struct json_reader {
    struct json_tokener *tokener;
    struct buffer repaired;
    struct name_set shapes; /* the lists of members that columns were sought in */
    size_t tries;
    bool ltsv;     /* the first request was */
    bool complete; /* every member that an option names has been seen */
    struct member_keys {
        const char *keys[DEEPEST_MEMBER];
    } chosen[ROLE_COUNT], ways[MOST_COLUMNS];
    struct json_object *models[ROLE_COUNT]; /* they hold the chosen keys */
    struct text columns[MOST_COLUMNS];      /* of the last object, which `ways` lead to */
    struct buffer names;
    size_t count;
};

enum fate json_reader_read(struct json_reader *json, struct reading *reading, struct text line);
/* The same for LTSV, each line of which is made an object. */
enum fate json_reader_read_ltsv(struct json_reader *json, struct reading *reading,
                                struct text line);
void json_reader_free(struct json_reader *json);

/* Takes an object off `text`, for the caller to release. It is NULL if that is not valid JSON. */
bool json_reader_take(struct json_reader *json, struct text *text, struct json_object **object,
                      struct error *error);

enum { MOST_FORMATS = 32 };

/* Which of a pattern's groups are read, and as what. */
struct grouping {
    struct grouped_cell {
        enum role role;
        uint32_t group;
    } cells[ROLE_COUNT];
    uint32_t count;
    size_t extras; /* or 0 */
};

/* Where those groups lie in a line. */
struct line_match {
    const char *line; /* NULL if it did not match */
    struct span {
        uint32_t start;
        uint32_t length;
    } extras, cells[ROLE_COUNT];
};

/* Of the line that the regex has just matched. */
void line_match_take(struct line_match *match, const struct regex *regex,
                     const struct grouping *grouping);

struct pattern_reader {
    struct regex candidates[MOST_FORMATS]; /* by their place in log_formats */
    struct regex own;                      /* of pattern= */
    struct regex *chosen;
    bool has_prefix; /* the line on offer will be offered again without it */
    struct grouping grouping;
    const struct line_match *foreseen; /* of the line on offer, by another thread; or NULL */
    struct row row;
    struct extras extras;
};

enum fate pattern_reader_read(struct pattern_reader *reader, struct reading *reading,
                              struct text line);
void pattern_reader_free(struct pattern_reader *reader);

struct w3c_reader {
    size_t width; /* of the last #Fields: line */
    bool microsoft;
    bool usable; /* those fields have a time and a duration */
};

enum fate w3c_reader_read(struct w3c_reader *w3c, struct reading *reading, struct text line);

struct table_reader {
    struct csv_parser parser;
    struct buffer bytes;
    struct text *cells;
    size_t count;
    size_t capacity;
    size_t width;
    uint64_t row_line; /* where the present row began */
    bool open;         /* the last line ended within quotes */
};

enum fate table_reader_read(struct table_reader *table, struct reading *reading, struct text line);

/* The splitting alone, for a table that is no log. `table_reader_start` forgets all else. After
 * `table_reader_split`, the cells are a row unless it is still `open` or `bytes` has failed; it is
 * false for a quote that cannot be closed. */
void table_reader_start(struct table_reader *table, char separator);
bool table_reader_split(struct table_reader *table, struct text line);

/* Whether a row, of which some cell is filled, is labelled as a sum or a mean. */
bool table_is_like_totals(const struct text *cells);

/* Fails if a quote is still open. */
bool table_reader_finish(const struct table_reader *table, struct reading *reading);
void table_reader_free(struct table_reader *table);

#endif
