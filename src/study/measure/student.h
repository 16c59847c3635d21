/* Student's t, for margins of 95%. */
#ifndef LBSH_STUDY_MEASURE_STUDENT_H
#define LBSH_STUDY_MEASURE_STUDENT_H

#include <stdint.h>

/* How many standard errors the margin of a mean has. It takes at least two samples. */
double student_t95(uint32_t samples);

#endif
