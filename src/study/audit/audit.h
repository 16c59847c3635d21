/* Tries each trouble on a scenario, each cure on each trouble, and then the cures together. */
#ifndef LBSH_STUDY_AUDIT_AUDIT_H
#define LBSH_STUDY_AUDIT_AUDIT_H

#include "study/audit/cures.h"
#include "study/audit/troubles.h"

/* Without bounds, a trouble is met if less than this share fails, and p99 stays within so many
 * times the calm one. */
#define AUDIT_FAIL_RATE 0.001
#define AUDIT_P99_FACTOR 2

/* What a trouble comes to, at the cautious end. The figure failed includes the stuck. */
struct outcome {
    struct assessment assessment;
    bool meets;
    double harm; /* 0 for none; 1 more for each factor of e in the failures or in p99 */
};

/* Every trouble under one set of cures. */
struct regimen {
    cure_set cures;
    struct outcome of[TROUBLE_COUNT];
};

/* A zeroed one can be freed. */
struct audit {
    struct bounds bounds;
    bool has_bounds;
    bool resending_is_fixed, checks_are_fixed; /* as the configuration says */

    struct patient patient;
    struct symptoms symptoms;
    struct victims victims;
    struct buffer entries[TROUBLE_COUNT]; /* on the server where each does the most harm */

    struct regimen *singles; /* by cure; one that does not apply has no `cures` */
    struct regimen untreated;
    const struct regimen *best[TROUBLE_COUNT]; /* among the singles; NULL if none helps */

    struct regimen together; /* the fewest that do most good, but for more servers */
    struct regimen enlarged; /* those and more servers; no `cures` unless that meets more */
};

/* The caller has filled in the members before `patient`, and zeroed the rest. */
bool audit_run(struct audit *audit, const struct replay *scenario, struct error *error);
void audit_free(struct audit *audit);

/* For a trouble that misses a bound which was given. */
struct miss_text audit_describe_miss(const struct audit *audit, size_t trouble);

/* Whether it leaves anything for a cure to do. */
bool outcome_is_harmful(const struct outcome *outcome);

/* Whether the changes together do clearly better on it than none. */
bool audit_helps_together(const struct audit *audit, size_t trouble);

/* How many of the troubles, none aside. */
size_t regimen_meets(const struct regimen *regimen);

#endif
