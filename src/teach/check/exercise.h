/* One case for a student's program: a pool and its requests, and the text that the program reads.
 * Servers are counted from 0 here, whatever first-server is. */
#ifndef LBSH_TEACH_CHECK_EXERCISE_H
#define LBSH_TEACH_CHECK_EXERCISE_H

#include "teach/check/check.h"

enum form {
    FORM_PLAIN,    /* N, the capacities, Q, the requests */
    FORM_JUPYTER,  /* N and one capacity, then requests with commas */
    FORM_DISPATCH, /* n and m, the arrivals, the durations */
};

enum form form_of(const struct settings *settings);

/* How the policies of the problems choose among the servers that have room. */
enum choosing { CHOOSE_FEWEST, CHOOSE_FIRST, CHOOSE_IN_TURN, CHOOSE_OTHERWISE };

enum choosing choosing_of(const struct settings *settings);

/* The most that the statement allows. */
struct constraints {
    uint32_t servers;
    uint32_t requests;
    uint32_t capacity;
    uint32_t seconds; /* of an arrival or a duration */
};

struct constraints constraints_of(const struct settings *settings);

/* Where a word lies in its exercise's `words`. A zeroed one is empty. */
struct word {
    size_t start;
    size_t length;
};

enum case_verb { VERB_CONNECT, VERB_DISCONNECT, VERB_SHUTDOWN, VERB_REQUEST };

struct case_request {
    enum case_verb verb;
    server_id server; /* SHUTDOWN */
    struct word id;   /* CONNECT and DISCONNECT; only the jupyter form has a user */
    struct word user;
    struct word object;
    micros arrival; /* REQUEST */
    micros duration;
    uint64_t line; /* in the student's own file, or 0 */
};

enum case_source { CASE_OWN, CASE_EDGE, CASE_RANDOM, CASE_LARGE };

/* A zeroed exercise is empty. When memory runs out, `failed` is set and stays set and further
 * additions are dropped, so a builder checks once, at the end. */
struct exercise {
    enum form form;
    enum case_source source;
    enum check_part part;
    uint32_t *capacities; /* one each; all alike in the jupyter form, unused in dispatch */
    uint32_t servers;
    size_t server_room;
    struct case_request *requests;
    size_t count;
    size_t request_room;
    struct buffer words;
    bool failed;
};

void exercise_free(struct exercise *exercise);
void exercise_copy(struct exercise *copy, const struct exercise *exercise);

/* In the jupyter form, the first server's capacity goes for all. */
void exercise_add_server(struct exercise *exercise, uint32_t capacity);
void exercise_add(struct exercise *exercise, struct case_request request);
struct word exercise_keep(struct exercise *exercise, struct text text);

/* Adds a CONNECT, with a made-up user if the form has users. */
void exercise_add_connect(struct exercise *exercise, struct text id, struct text object);

/* Adds the DISCONNECT that ends the CONNECT at this index. */
void exercise_add_ending(struct exercise *exercise, size_t connect);

/* Adds a DISCONNECT of an id that need not be known. It searches, so it is for small cases. */
void exercise_add_disconnect(struct exercise *exercise, struct text id);

struct text exercise_text(const struct exercise *exercise, struct word word);

/* Appends the input as the program gets it. */
void exercise_write(const struct exercise *exercise, const struct settings *settings,
                    struct buffer *out);

/* The line of that input, from 1, that holds a request; not for dispatch. */
size_t exercise_line_of(const struct exercise *exercise, size_t request);

/* Whether a line of a log starts with this id. */
bool exercise_line_is_about(struct text line, struct text id);

/* Appends the line that a placement gets in the log; `number` is the server's, as printed. */
void exercise_log(enum form form, struct text id, struct text user, uint32_t number,
                  struct buffer *log);

#endif
