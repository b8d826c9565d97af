#include "cli/support/date_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define DAYS_PER_YEAR 365

/* A time as a clock in some zone shows it. */
struct moment {
	int64_t time;
	int zone; /* hours and minutes as decimal digits: -330 is 3.5 hours west */
	struct tm parts;
};

bool date_format_parse(struct date_format *out, const char *name)
{
	/* A name comes before any that it starts with. */
	static const struct {
		const char *name;
		struct date_format format;
	} formats[] = {
		{ "default", { .style = DATE_DEFAULT } },
		{ "relative", { .style = DATE_RELATIVE } },
		{ "human", { .style = DATE_HUMAN } },
		{ "iso8601-strict", { .style = DATE_ISO_STRICT } },
		{ "iso-strict", { .style = DATE_ISO_STRICT } },
		{ "iso8601", { DATE_PATTERN, .pattern = "%Y-%m-%d %T %z" } },
		{ "iso", { DATE_PATTERN, .pattern = "%Y-%m-%d %T %z" } },
		{ "rfc2822", { .style = DATE_RFC } },
		{ "rfc", { .style = DATE_RFC } },
		{ "short", { DATE_PATTERN, .pattern = "%Y-%m-%d" } },
		{ "raw", { DATE_PATTERN, .pattern = "%s %z" } },
		{ "unix", { DATE_PATTERN, .pattern = "%s" } },
		{ "format", { .style = DATE_PATTERN } },
	};
	struct span rest = span_of_string(name);

	if (cursor_skip_prefix(&rest, "auto:") && !isatty(STDOUT_FILENO))
		rest = span_of_string("default");
	if (span_is(rest, "local"))
		rest = span_of_string("default-local");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!cursor_skip_prefix(&rest, formats[i].name))
			continue;
		*out = formats[i].format;
		out->local = cursor_skip_prefix(&rest, "-local");
		if (out->style != DATE_PATTERN || out->pattern)
			return !rest.size;
		out->pattern = cursor_skip_prefix(&rest, ":") ? (const char *)rest.data : NULL;
		return out->pattern;
	}
	return false;
}

static struct moment epoch(void)
{
	struct moment moment = { 0 };

	gmtime_r(&(time_t){ 0 }, &moment.parts);
	return moment;
}

static struct moment local_moment(int64_t time)
{
	struct moment moment = { .time = time };
	int minutes;

	tzset();
	if (!localtime_r(&(time_t){ (time_t)time }, &moment.parts))
		return epoch();
	minutes = (int)(moment.parts.tm_gmtoff / 60);
	moment.zone = minutes / 60 * 100 + minutes % 60;
	return moment;
}

static struct moment moment_of(const struct identity *who, bool local)
{
	struct moment moment = { .time = (int64_t)who->time };
	struct span digits = who->zone;
	bool west = cursor_skip_prefix(&digits, "-");
	uint64_t zone;
	int64_t offset;

	if (who->time > INT64_MAX / 2)
		return epoch();
	if (local)
		return local_moment(moment.time);
	cursor_skip_prefix(&digits, "+");
	if (cursor_take_decimal(&zone, &digits) && zone <= INT32_MAX)
		moment.zone = west ? -(int)zone : (int)zone;
	offset = (int64_t)(moment.zone / 100) * 3600 + (int64_t)(moment.zone % 100) * 60;
	return gmtime_r(&(time_t){ (time_t)(moment.time + offset) }, &moment.parts) ? moment :
										      epoch();
}

static void append_strftime(struct buffer *out, const char *conversion, const struct tm *parts)
{
	char text[256];

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	buffer_append(out, text, strftime(text, sizeof(text), conversion, parts));
#pragma GCC diagnostic pop
}

/* strftime() knows only the reader's zone, so what depends on the zone is done here. */
static void append_pattern(struct buffer *out, const char *pattern, const struct moment *moment,
			   bool local)
{
	while (*pattern) {
		size_t size = strcspn(pattern, "%");
		char conversion[16];

		buffer_append(out, pattern, size);
		pattern += size;
		if (!*pattern)
			break;
		size = 1 + strspn(pattern + 1, "_-^#0123456789EO");
		size += pattern[size] != '\0';
		snprintf(conversion, sizeof(conversion), "%.*s", (int)size, pattern);
		pattern += size;
		if (!strcmp(conversion, "%s"))
			buffer_printf(out, "%" PRId64, moment->time);
		else if (!strcmp(conversion, "%z"))
			buffer_printf(out, "%+05d", moment->zone);
		else if (local || strcmp(conversion, "%Z") != 0)
			append_strftime(out, conversion, &moment->parts);
	}
}

static int64_t rounded(int64_t amount, int64_t unit)
{
	return (amount + unit / 2) / unit;
}

static void append_amount(struct buffer *out, int64_t amount, const char *unit)
{
	buffer_printf(out, "%" PRId64 " %s%s", amount, unit, amount == 1 ? "" : "s");
}

/* The limits are git's, and so is the rounding of each unit from the one before. */
static void append_age(struct buffer *out, int64_t seconds)
{
	int64_t minutes = rounded(seconds, 60), hours = rounded(minutes, 60);
	int64_t days = rounded(hours, 24), months = rounded(days * 12, DAYS_PER_YEAR);

	if (seconds < 0) {
		buffer_append_string(out, "in the future");
		return;
	}
	if (seconds < 90) {
		append_amount(out, seconds, "second");
	} else if (minutes < 90) {
		append_amount(out, minutes, "minute");
	} else if (hours < 36) {
		append_amount(out, hours, "hour");
	} else if (days < 14) {
		append_amount(out, days, "day");
	} else if (days < 70) {
		append_amount(out, rounded(days, 7), "week");
	} else if (days < DAYS_PER_YEAR) {
		append_amount(out, rounded(days, 30), "month");
	} else if (days / DAYS_PER_YEAR < 5) {
		append_amount(out, months / 12, "year");
		if (months % 12) {
			buffer_append_string(out, ", ");
			append_amount(out, months % 12, "month");
		}
	} else {
		append_amount(out, rounded(days + 1, DAYS_PER_YEAR), "year");
	}
	buffer_append_string(out, " ago");
}

/* @before and @after are patterns. strftime() has no portable day without padding. */
static void append_around_day(struct buffer *out, const char *before, const char *after,
			      const struct moment *moment)
{
	append_pattern(out, before, moment, false);
	buffer_printf(out, "%d", moment->parts.tm_mday);
	append_pattern(out, after, moment, false);
}

/* The nearer the date, the less of it is shown. */
static void append_human(struct buffer *out, const struct moment *moment, bool local)
{
	const struct moment now = local_moment(time(NULL));
	int days = now.parts.tm_mday - moment->parts.tm_mday;

	if (now.parts.tm_year != moment->parts.tm_year)
		append_around_day(out, "%b ", " %Y", moment);
	else if (now.parts.tm_mon != moment->parts.tm_mon || days < 0 || days >= 5)
		append_around_day(out, "%a %b ", " %H:%M", moment);
	else if (days)
		append_pattern(out, now.zone == moment->zone || local ? "%a %H:%M" : "%a %H:%M %z",
			       moment, false);
	else
		append_age(out, now.time - moment->time);
}

static void append_iso_strict(struct buffer *out, const struct moment *moment)
{
	append_pattern(out, "%Y-%m-%dT%T", moment, false);
	if (moment->zone)
		buffer_printf(out, "%c%02d:%02d", moment->zone < 0 ? '-' : '+',
			      abs(moment->zone) / 100, abs(moment->zone) % 100);
	else
		buffer_append_byte(out, 'Z');
}

void date_text(struct buffer *out, const struct identity *who, const struct date_format *format)
{
	const struct moment moment = moment_of(who, format->local);

	switch (format->style) {
	case DATE_DEFAULT:
		append_around_day(out, "%a %b ", format->local ? " %T %Y" : " %T %Y %z", &moment);
		break;
	case DATE_RFC:
		append_around_day(out, "%a, ", " %b %Y %T %z", &moment);
		break;
	case DATE_RELATIVE:
		append_age(out, time(NULL) - moment.time);
		break;
	case DATE_HUMAN:
		append_human(out, &moment, format->local);
		break;
	case DATE_ISO_STRICT:
		append_iso_strict(out, &moment);
		break;
	case DATE_PATTERN:
		append_pattern(out, format->pattern, &moment, format->local);
		break;
	}
}
