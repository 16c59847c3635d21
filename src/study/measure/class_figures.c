#include "study/measure/class_figures.h"

#include "base/escape.h"

#include <stdio.h>

const struct named_figure moved_figure = {.base = FIGURE_MOVED, .name = "moved"};

/* A class may have dots in its name, but a figure has none. The class is empty if there is none. */
static struct text cut_class(struct text word, struct text *figure)
{
    size_t start = word.length;
    while (start > 0 && word.bytes[start - 1] != '.')
        start--;
    *figure = start > 1 ? text_after(word, start) : word;
    return (struct text){word.bytes, start > 1 ? start - 1 : 0};
}

bool figure_names_class(struct text word)
{
    struct text name;
    struct error unknown;
    enum figure_id id = FIGURE_SERVERS;
    return cut_class(word, &name).length > 0 && figure_parse(name, &id, &unknown);
}

static struct named_figure named(struct text class, enum figure_id base)
{
    struct named_figure figure = {.base = base};
    text_copy(figure.class, class);
    snprintf(figure.name, sizeof figure.name, "%.*s%s%s", MAX_CLASS_BYTES, show(class).text,
             class.length > 0 ? "." : "", figure_table[base].name);
    return figure;
}

bool named_figure_parse(struct text word, struct named_figure *figure, struct error *error)
{
    struct text name;
    const struct text class = cut_class(word, &name);
    enum figure_id base = FIGURE_SERVERS;
    if (!figure_parse(name, &base, error))
        return false;
    if (class.length > MAX_CLASS_BYTES)
        return FAIL_AT(error, class, "the name of a class has at most %d bytes", MAX_CLASS_BYTES);
    if (class.length > 0 && !figure_is_for_classes(base))
        return FAIL_AT(error, word,
                       "%s has no meaning for a class, as it is of the whole pool; write %s alone",
                       figure_table[base].name, figure_table[base].name);
    *figure = named(class, base);
    return true;
}

const struct figures *figures_of_class(const struct figures_by_class *classes, const char *name)
{
    for (class_id id = 0; id < classes->count; id++)
        if (strcmp(classes->of[id].name, name) == 0)
            return &classes->of[id].figures;
    return NULL;
}

double named_figure_value(const struct named_figure *figure, const struct figures *whole,
                          const struct figures_by_class *classes)
{
    const struct figures *own = figure->class[0] ? figures_of_class(classes, figure->class) : whole;
    return own && figure->base != FIGURE_MOVED ? own->values[figure->base] : NAN;
}

enum figure_id class_figures_find(const struct class_figures *listed,
                                  const struct named_figure *figure)
{
    if (!figure->class[0] && figure->base != FIGURE_MOVED)
        return figure->base;
    for (size_t i = 0; i < listed->count; i++)
        if (listed->of[i].base == figure->base && strcmp(listed->of[i].class, figure->class) == 0)
            return (enum figure_id)(FIGURE_COUNT + i);
    return FIGURE_SLOTS;
}

bool class_figures_add(struct class_figures *listed, const struct named_figure *figure,
                       enum figure_id *id, struct error *error)
{
    *id = class_figures_find(listed, figure);
    if (*id != FIGURE_SLOTS)
        return true;
    if (listed->count == MAX_CLASS_FIGURES)
        return FAIL(error, "%s is one more than the limit of %d figures of classes in a command",
                    figure->name, MAX_CLASS_FIGURES);
    *id = class_figures_end(listed);
    listed->of[listed->count++] = *figure;
    return true;
}

void class_figures_fill(const struct class_figures *listed, const struct figures_by_class *classes,
                        struct figures *figures)
{
    for (size_t i = 0; i < listed->count; i++)
        figures->values[FIGURE_COUNT + i] = named_figure_value(&listed->of[i], figures, classes);
}

struct named_figure figure_beside(const struct class_figures *listed, enum figure_id id,
                                  enum figure_id base)
{
    return named(text_of(id < FIGURE_COUNT ? "" : listed->of[id - FIGURE_COUNT].class), base);
}

struct named_figure figure_named(const struct class_figures *listed, enum figure_id id)
{
    return id < FIGURE_COUNT ? named(TEXT(""), id) : listed->of[id - FIGURE_COUNT];
}
