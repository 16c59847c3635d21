/* The built-in lessons: the scripts in lessons/, compiled in and numbered from 1 in the order of
 * the list in Makefile.am. A lesson's first line is a comment with its title. */
#ifndef LBSH_TEACH_LESSONS_H
#define LBSH_TEACH_LESSONS_H

#include "base/text.h"

#include <stdint.h>

uint32_t lesson_count(void);
struct text lesson_text(uint32_t number);
struct text lesson_title(uint32_t number);

#endif
