#include "teach/lessons.h"

#include "teach/embedded.h"

/* The n-th lesson's file, or NULL. */
static const struct embedded_file *find(uint32_t number)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts_with(text_of(file->path), "lessons/") && --number == 0)
            return file;
    return NULL;
}

uint32_t lesson_count(void)
{
    uint32_t count = 0;
    while (find(count + 1))
        count++;
    return count;
}

struct text lesson_text(uint32_t number)
{
    const struct embedded_file *file = find(number);
    return file ? text_of(file->text) : TEXT("#");
}

struct text lesson_title(uint32_t number)
{
    struct text title;
    struct text rest;
    text_cut(text_after(lesson_text(number), 1), '\n', &title, &rest);
    return text_trim(title);
}
