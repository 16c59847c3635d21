#include "unit/check.h"

#include "report/table.h"

#include <math.h>

static void check_written(enum format format, const char *expected)
{
    struct table table = {0};
    struct buffer out = {0};
    table_column(&table, "id", COLUMN_PLAIN);
    table_column(&table, "rate", COLUMN_PLAIN);
    table_column(&table, "time", COLUMN_DATA_ONLY);
    table_column(&table, "", COLUMN_TEXT_ONLY);
    const struct cell cells[] = {
        cell_string("=1+\"a\",\\"),
        cell_number(CELL_SHARE, 0.125),
        cell_time(2010000),
        cell_number(CELL_GAUGE, 0.5),
        cell_string("\xe6\x97\xa5\033\xff"),
        cell_number(CELL_SHARE, NAN),
        cell_int(-1),
        cell_number(CELL_BAR, 0),
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        table_add(&table, cells[i]);
    table_write(&table, format, &plain_style, &out);
    CHECK_STRING(buffer_string(&out), expected);
    buffer_free(&out);
    table_free(&table);
}

TEST(table, text_is_aligned_by_display_width)
{
    check_written(FORMAT_TEXT, "id           rate\n"
                               "=1+\"a\",\\    12.5%  ##########..........\n"
                               "\xe6\x97\xa5\\x1b\\xff      -\n");
}

TEST(table, csv_has_no_formulas_and_no_raw_controls)
{
    check_written(FORMAT_CSV,
                  "id,rate,time\n\"'=1+\"\"a\"\",\\\",0.125,2.01\n\xe6\x97\xa5\\x1b\\xff,,-1\n");
}

TEST(table, json_is_one_line_with_null_for_the_undefined)
{
    check_written(FORMAT_JSON,
                  "[{\"id\":\"=1+\\\"a\\\",\\\\\",\"rate\":0.125,\"time\":2.01},"
                  "{\"id\":\"\xe6\x97\xa5\\\\x1b\\\\xff\",\"rate\":null,\"time\":-1}]\n");
}

TEST(style, wraps_at_spaces_with_a_hanging_indent)
{
    struct buffer out = {0};
    style_wrap(&(struct style){.columns = 12}, &out, TEXT("one two three four"), 2);
    CHECK_STRING(buffer_string(&out), "one two\n  three\n  four\n");
    buffer_free(&out);
}
