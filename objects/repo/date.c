#include "objects/repo/date.h"

#include <strings.h>
#include <time.h>

#include "lib/ascii.h"
#include "lib/compiler.h"
#include "lib/cursor.h"

/* git takes a smaller number for a part of a date, unless "@" comes before it. */
#define MIN_BARE_TIME 100000000

static int local_zone(time_t time)
{
	struct tm local;

	tzset();
	return localtime_r(&time, &local) ? (int)(local.tm_gmtoff / 60) : 0;
}

struct date date_now(void)
{
	time_t now = time(NULL);

	return (struct date){ now, local_zone(now) };
}

static bool skip_any(struct span *in, const char *bytes)
{
	size_t size = in->size;

	while (in->size && strchr(bytes, in->data[0]))
		cursor_skip(in, 1);
	return in->size < size;
}

static bool take_number(int *out, struct span *in, int low, int high)
{
	uint64_t value;

	if (!cursor_take_decimal(&value, in) || value < (uint64_t)low || value > (uint64_t)high)
		return false;
	*out = (int)value;
	return true;
}

/* One of the three-letter @names, and any letters after it. */
static bool take_name(int *index, struct span *in, const char *names)
{
	for (size_t at = 0; in->size >= 3 && names[at]; at += 3) {
		if (strncasecmp((const char *)in->data, names + at, 3) != 0)
			continue;
		while (in->size && ascii_is_alpha(in->data[0]))
			cursor_skip(in, 1);
		*index = (int)(at / 3);
		return true;
	}
	return false;
}

static bool parse_zone(int *out, struct span in)
{
	static const struct {
		const char *name;
		int hours;
	} names[] = { { "Z", 0 },    { "UT", 0 },   { "UTC", 0 },  { "GMT", 0 },
		      { "EST", -5 }, { "EDT", -4 }, { "CST", -6 }, { "CDT", -5 },
		      { "MST", -7 }, { "MDT", -6 }, { "PST", -8 }, { "PDT", -7 } };
	bool west = cursor_skip_prefix(&in, "-");
	int hours, minutes = 0;
	struct span digits;

	for (size_t i = 0; !west && i < ARRAY_SIZE(names); i++) {
		*out = names[i].hours * 60;
		if (span_is(in, names[i].name))
			return true;
	}
	if ((!west && !cursor_skip_prefix(&in, "+")) || !cursor_take(&digits, &in, 2) ||
	    !take_number(&hours, &digits, 0, 23) || digits.size)
		return false;
	cursor_skip_prefix(&in, ":");
	if (in.size && (in.size != 2 || !take_number(&minutes, &in, 0, 59) || in.size))
		return false;
	*out = (west ? -1 : 1) * (hours * 60 + minutes);
	return true;
}

static bool parse_raw(struct date *out, struct span in)
{
	bool marked = cursor_skip_prefix(&in, "@");
	uint64_t seconds;

	if (!cursor_take_decimal(&seconds, &in) || seconds > INT64_MAX ||
	    (!marked && seconds < MIN_BARE_TIME))
		return false;
	skip_any(&in, " ");
	*out = (struct date){ (int64_t)seconds, local_zone((time_t)seconds) };
	return !in.size || parse_zone(&out->zone, in);
}

static bool take_year(struct tm *out, struct span *in)
{
	if (!take_number(&out->tm_year, in, 1970, 9999))
		return false;
	out->tm_year -= 1900;
	return true;
}

static bool take_iso_day(struct tm *out, struct span *in)
{
	if (!take_year(out, in) || !skip_any(in, "-./") || !take_number(&out->tm_mon, in, 1, 12))
		return false;
	out->tm_mon--;
	return skip_any(in, "-./") && take_number(&out->tm_mday, in, 1, 31);
}

static bool take_clock(struct tm *out, struct span *in)
{
	if (!skip_any(in, " T") || !take_number(&out->tm_hour, in, 0, 23) ||
	    !cursor_skip_prefix(in, ":") || !take_number(&out->tm_min, in, 0, 59))
		return false;
	if (cursor_skip_prefix(in, ":") && !take_number(&out->tm_sec, in, 0, 60))
		return false;
	return !cursor_skip_prefix(in, ".") || skip_any(in, "0123456789");
}

/* "Thu, 7 Apr 2005 22:13:13", or "Thu Apr 7 22:13:13 2005" as `git log` prints it. */
static bool take_named_month_form(struct tm *out, struct span *in)
{
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

	if (take_name(&out->tm_wday, in, "SunMonTueWedThuFriSat"))
		skip_any(in, ", ");
	if (take_name(&out->tm_mon, in, months))
		return skip_any(in, " ") && take_number(&out->tm_mday, in, 1, 31) &&
		       take_clock(out, in) && skip_any(in, " ") && take_year(out, in);
	return take_number(&out->tm_mday, in, 1, 31) && skip_any(in, " ") &&
	       take_name(&out->tm_mon, in, months) && skip_any(in, " ") && take_year(out, in) &&
	       take_clock(out, in);
}

static bool parse_calendar(struct date *out, struct span text)
{
	struct tm written = { .tm_isdst = -1 }, local;
	struct span in = text;

	if (!take_iso_day(&written, &in) || !take_clock(&written, &in)) {
		in = text;
		if (!take_named_month_form(&written, &in))
			return false;
	}
	skip_any(&in, " ");
	local = written;
	out->time = timegm(&written);
	if (!in.size)
		out->zone = (int)((out->time - mktime(&local)) / 60);
	else if (!parse_zone(&out->zone, in))
		return false;
	out->time -= (int64_t)out->zone * 60;
	return out->time >= 0;
}

bool date_parse(struct date *out, const char *text)
{
	struct span in = span_of_string(text);

	skip_any(&in, " ");
	while (in.size && ascii_is_space(in.data[in.size - 1]))
		in.size--;
	return parse_raw(out, in) || parse_calendar(out, in);
}
