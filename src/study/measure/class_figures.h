/* Figures of one class, such as checkout.p99. A command lists those that it is asked for, which
 * gives each an id from FIGURE_COUNT on and so a place in `struct figures`. From there on they are
 * averaged, bounded, tabulated and drawn as any other. Classes go by name, as their ids may differ
 * from replay to replay. */
#ifndef LBSH_STUDY_MEASURE_CLASS_FIGURES_H
#define LBSH_STUDY_MEASURE_CLASS_FIGURES_H

#include "study/measure/figures.h"

enum { MAX_CLASS_FIGURES = FIGURE_SLOTS - FIGURE_COUNT };

/* A figure of a class, or of the whole. */
struct named_figure {
    enum figure_id base;
    char class[MAX_CLASS_BYTES + 1]; /* empty for the whole */
    char name[MAX_CLASS_BYTES + 17]; /* fit to be shown */
};

/* FIGURE_MOVED. It is listed as a class's figure is, but whoever lists it must measure it. */
extern const struct named_figure moved_figure;

/* Zeroed, there are none. */
struct class_figures {
    struct named_figure of[MAX_CLASS_FIGURES];
    size_t count;
};

/* Whether the word is some text, a dot and the name of any figure. */
bool figure_names_class(struct text word);

/* Reads `figure` or `class.figure`, whether or not there is such a class. */
bool named_figure_parse(struct text word, struct named_figure *figure, struct error *error);

/* NAN if the class has had no request, and for moved_figure. */
double named_figure_value(const struct named_figure *figure, const struct figures *whole,
                          const struct figures_by_class *classes);

/* NULL if the class has had no request. */
const struct figures *figures_of_class(const struct figures_by_class *classes, const char *name);

/* The figure's id; FIGURE_SLOTS if it is of a class and not listed. */
enum figure_id class_figures_find(const struct class_figures *listed,
                                  const struct named_figure *figure);

/* Gives the figure's id, and lists it first if need be. Fails if the list is full. */
bool class_figures_add(struct class_figures *listed, const struct named_figure *figure,
                       enum figure_id *id, struct error *error);

/* Puts the values of those that are listed in their places. */
void class_figures_fill(const struct class_figures *listed, const struct figures_by_class *classes,
                        struct figures *figures);

/* Another figure of the same class as `id`, or of the whole if that is. */
struct named_figure figure_beside(const struct class_figures *listed, enum figure_id id,
                                  enum figure_id base);

/* The figure that has this id. */
struct named_figure figure_named(const struct class_figures *listed, enum figure_id id);

/* One more than the highest id. */
static inline enum figure_id class_figures_end(const struct class_figures *listed)
{
    return (enum figure_id)(FIGURE_COUNT + listed->count);
}

/* The row of the figures' table that says what the figure is. */
static inline enum figure_id figure_base(const struct class_figures *listed, enum figure_id id)
{
    return id < FIGURE_COUNT ? id : listed->of[id - FIGURE_COUNT].base;
}

static inline const char *figure_name(const struct class_figures *listed, enum figure_id id)
{
    return id < FIGURE_COUNT ? figure_table[id].name : listed->of[id - FIGURE_COUNT].name;
}

static inline struct cell figure_cell_of(const struct class_figures *listed, enum figure_id id,
                                         const struct figures *figures)
{
    return figure_cell(figure_base(listed, id), figures->values[id]);
}

#endif
