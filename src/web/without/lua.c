/* In place of core/lua. No policy is ever made, and so no machine. */
#include "core/lua/machine.h"
#include "core/lua/script.h"

bool script_is_supported(struct error *error)
{
    return FAIL(error, "a policy in Lua needs the installed lbsh");
}

const struct policy *script_policy_new(struct text name, struct text text,
                                       struct progress *progress, struct error *error)
{
    (void)name, (void)text, (void)progress;
    (void)script_is_supported(error);
    return NULL;
}

void script_policy_free(const struct policy *policy)
{
    (void)policy;
}

struct machine *machine_copy(const struct machine *machine)
{
    (void)machine;
    return NULL;
}

void machine_free(struct machine *machine)
{
    (void)machine;
}
