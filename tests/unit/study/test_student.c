#include "unit/check.h"

#include "study/measure/student.h"
#include "study/search/compare.h"

#include <gsl/gsl_cdf.h>

TEST(student, the_table_is_right_for_any_number_of_runs)
{
    for (uint32_t runs = 2; runs <= COMPARE_MAX_RUNS; runs++)
        CHECK_NEAR(student_t95(runs), gsl_cdf_tdist_Pinv(0.975, runs - 1), 1e-9);
}
