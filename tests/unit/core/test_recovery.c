#include "core/recovery.h"
#include "unit/check.h"

static micros tenths(int64_t count)
{
    return count * SECOND / 10;
}

static void end_requests(struct recovery *recovery, micros now, uint32_t succeeded, uint32_t failed)
{
    for (uint32_t i = 0; i < succeeded + failed; i++)
        recovery_request_ends(recovery, now, i < succeeded);
}

static struct recovery after_fault(uint64_t succeeded, uint64_t failed, micros end)
{
    struct recovery recovery = {0};
    recovery_fault_begins(&recovery, succeeded, failed);
    recovery_fault_ends(&recovery, end);
    return recovery;
}

TEST(recovery, there_is_none_until_the_last_fault_has_ended)
{
    struct recovery recovery = {0};
    end_requests(&recovery, 0, 5, 0);
    CHECK_INT(recovery_at(recovery, tenths(50)).state, RECOVERY_NO_FAULT);
    recovery_fault_begins(&recovery, 5, 0);
    recovery_fault_begins(&recovery, 5, 9);
    recovery_fault_ends(&recovery, tenths(60));
    end_requests(&recovery, tenths(65), 5, 0);
    CHECK_INT(recovery_at(recovery, tenths(80)).state, RECOVERY_FAULT_LASTS);
    recovery_fault_ends(&recovery, tenths(80));
    CHECK_INT(recovery_at(recovery, tenths(200)).state, RECOVERY_UNTRIED);
}

TEST(recovery, it_is_the_start_of_the_first_whole_second_with_nine_tenths_of_the_old_share)
{
    struct recovery recovery = after_fault(50, 50, tenths(104));
    end_requests(&recovery, tenths(105), 100, 0); /* not in a whole second */
    end_requests(&recovery, tenths(110), 44, 56);
    CHECK_INT(recovery_at(recovery, tenths(120)).state, RECOVERY_COLLAPSED);
    CHECK_INT(recovery_at(recovery, tenths(120)).time, tenths(16));
    end_requests(&recovery, tenths(140), 45, 0); /* after two seconds in which none ended */
    end_requests(&recovery, tenths(149), 0, 55);
    CHECK_INT(recovery_at(recovery, tenths(149)).state, RECOVERY_COLLAPSED);
    CHECK_INT(recovery_at(recovery, tenths(150)).state, RECOVERY_DONE);
    end_requests(&recovery, tenths(150), 0, 100);
    CHECK_INT(recovery_at(recovery, tenths(900)).state, RECOVERY_DONE);
    CHECK_INT(recovery_at(recovery, tenths(900)).time, tenths(36));
}

TEST(recovery, a_fault_before_any_request_is_measured_against_full_success)
{
    struct recovery recovery = after_fault(0, 0, tenths(10));
    end_requests(&recovery, tenths(10), 8, 2);
    end_requests(&recovery, tenths(20), 9, 1);
    CHECK_INT(recovery_at(recovery, tenths(30)).state, RECOVERY_DONE);
    CHECK_INT(recovery_at(recovery, tenths(30)).time, SECOND);
}

TEST(recovery, a_later_fault_starts_it_over_and_keeps_the_first_share)
{
    struct recovery recovery = after_fault(10, 0, tenths(10));
    end_requests(&recovery, tenths(10), 1, 0);
    CHECK_INT(recovery_at(recovery, tenths(20)).state, RECOVERY_DONE);
    recovery_fault_begins(&recovery, 11, 99);
    recovery_fault_ends(&recovery, tenths(50));
    end_requests(&recovery, tenths(50), 5, 5);
    CHECK_INT(recovery_at(recovery, tenths(60)).state, RECOVERY_COLLAPSED);
}
