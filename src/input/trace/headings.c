#include "input/trace/headings.h"

#include "input/trace/cursor.h"

static const struct {
    enum meaning meaning;
    enum heading_rank rank;
    const char *stems;
} vocabulary[] = {
    {MEANS_START, RANK_BEST,
     "start starttime started startedat startat startts starttimestamp startdatetime timestart "
     "requeststart begin begintime arrival arrivaltime arrivaltimestamp arrive arrived arrivedat "
     "submit submittime submitted submittedat"},
    {MEANS_START, RANK_GOOD, "receivedat acceptdate requestdate requesttimestamp"},
    {MEANS_START, RANK_FAIR, "startdate"},
    {MEANS_END, RANK_BEST,
     "end endtime ended endedat endat endts endtimestamp enddatetime timeend requestend finish "
     "finishtime finished finishedat stop stoptime completedat completiontime departure "
     "departuretime"},
    {MEANS_END, RANK_FAIR, "enddate"},
    {MEANS_NGINX_END, RANK_BEST, "msec"},
    {MEANS_NGINX_END, RANK_GOOD, "timeiso8601"},
    {MEANS_NGINX_END, RANK_FAIR, "timelocal"},
    {MEANS_TIME, RANK_BEST, "timestamp"},
    {MEANS_TIME, RANK_GOOD, "ts datetime eventtime logtime epoch epochtime unixtime"},
    {MEANS_TIME, RANK_FAIR, "time t when at"},
    {MEANS_TIME, RANK_POOR, "date created createdat"},
    {MEANS_DURATION, RANK_BEST,
     "duration dur burst bursttime cpuburst elapsed elapsedtime requesttime requestduration "
     "servicetime holdingtime timetaken"},
    {MEANS_DURATION, RANK_GOOD,
     "responsetime latency rt reqtime took runtime exectime executiontime processingtime "
     "totaltime"},
    {MEANS_DURATION, RANK_FAIR, "upstreamresponsetime"},
    {MEANS_DURATION, RANK_POOR, "service"},
    {MEANS_OBJECT, RANK_BEST, "object objectid obj"},
    {MEANS_CLIENT, RANK_BEST, "remoteaddr clientip clientaddr clientaddress remoteip clienthost"},
    {MEANS_CLIENT, RANK_GOOD, "ip"},
    {MEANS_PATH, RANK_BEST, "requesturi requestpath"},
    {MEANS_PATH, RANK_GOOD, "uri url requesturl path"},
    {MEANS_PATH, RANK_FAIR, "request"},
    {MEANS_BACKEND, RANK_BEST, "backend backendname"},
    {MEANS_BACKEND, RANK_GOOD, "upstream upstreamname proxyupstreamname proxyhost upstreamcluster"},
    {MEANS_BACKEND, RANK_FAIR, "upstreamaddr"},
    {MEANS_STATUS, RANK_BEST, "status statuscode responsecode httpstatus"},
    {MEANS_STATUS, RANK_GOOD, "code downstreamstatus"},
};

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Fills in the letters, and returns where their last word starts. */
static size_t gather_letters(struct heading *heading, struct text name)
{
    size_t last_word = 0;
    for (char previous = ' '; name.length > 0;) {
        char c = 'u';
        if (cursor_take_bytes(&name, text_space_length(name)).length > 0)
            c = ' ';
        else if (!cursor_take_keyword(&name, "\xc2\xb5") &&
                 !cursor_take_keyword(&name, "\xce\xbc") && !cursor_take(&name, '\xb5'))
            c = cursor_take_bytes(&name, 1).bytes[0]; /* anything but a micro sign */
        if (!is_letter(c) && !is_digit(c) && (uint8_t)c < 0x80) {
            previous = ' ';
            continue;
        }
        if (heading->length == HEADING_MAX_BYTES) {
            heading->length = 0;
            return 0;
        }
        if (previous == ' ' || (is_capital(c) && !is_capital(previous)))
            last_word = heading->length;
        heading->letters[heading->length++] = to_lower(c);
        previous = c;
    }
    return last_word;
}

static bool look_up(struct heading *heading, size_t stem_length)
{
    const struct text stem = {heading->letters, stem_length};
    for (size_t i = 0; i < COUNT_OF(vocabulary) && stem_length > 0; i++) {
        if (text_among(stem, vocabulary[i].stems)) {
            heading->meaning = vocabulary[i].meaning;
            heading->rank = vocabulary[i].rank;
            heading->stem_length = stem_length;
            return true;
        }
    }
    return false;
}

/* Looks up the first `length` letters, or those before an ending such as duration_in_ms has. */
static bool look_up_stem(struct heading *heading, size_t length)
{
    static const char *const endings[] = {"", "in", "utc", "epoch", "unix", "hhmmss", "hmmss"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with((struct text){heading->letters, length}, endings[i]) &&
            look_up(heading, length - strlen(endings[i])))
            return true;
    return false;
}

static struct heading plain_heading(struct text name)
{
    struct heading heading = {.name = name};
    const size_t last_word = gather_letters(&heading, name);
    const struct text letters = {heading.letters, heading.length};
    heading.stem_length = heading.length;
    if (look_up_stem(&heading, heading.length))
        return heading;
    /* A unit that is not a word of its own counts only after a known name, and only if it is longer
     * than the s of a plural. */
    for (size_t split = 1; split < heading.length; split++) {
        const time_unit unit = unit_named(text_after(letters, split));
        if (unit != 0 && (split == last_word || split + 1 < heading.length) &&
            look_up_stem(&heading, split)) {
            /* start_day and start_hour are parts of a date, not counts of days or hours. */
            if (heading.meaning != MEANS_DURATION &&
                text_among(text_after(letters, split), "day hour minute second"))
                heading.meaning = MEANS_NOTHING;
            heading.unit = unit;
            return heading;
        }
    }
    if (last_word > 0 || heading.length > 1)
        heading.unit = unit_named(text_after(letters, last_word));
    if (heading.unit == 0 && heading.length > 3 && text_ends_with(letters, "s"))
        (void)look_up(&heading, heading.length - 1); /* a plural */
    return heading;
}

struct heading heading_of(struct text name)
{
    struct heading heading = plain_heading(name);
    struct text leaf = name;
    for (struct text parent, rest; text_cut(leaf, '.', &parent, &rest);)
        leaf = rest;
    if (heading.meaning == MEANS_NOTHING && leaf.length < name.length) {
        const struct heading inner = plain_heading(leaf);
        heading.meaning = inner.meaning;
        heading.rank = LESSER(inner.rank, RANK_NESTED);
    }
    return heading;
}

bool heading_among(const struct heading *heading, const char *stems)
{
    return heading->stem_length > 0 &&
           text_among((struct text){heading->letters, heading->stem_length}, stems);
}

bool heading_equal(const struct heading *a, const struct heading *b)
{
    return a->length > 0 &&
           text_equal((struct text){a->letters, a->length}, (struct text){b->letters, b->length});
}
