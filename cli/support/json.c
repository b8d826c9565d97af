#include "cli/support/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "lib/quote.h"

static void put_string(struct span text)
{
	putchar('"');
	while (text.size) {
		const uint8_t *start = text.data;
		uint32_t code_point;

		if (!cursor_take_utf8(&code_point, &text)) {
			fputs("\\ufffd", stdout);
			cursor_skip(&text, 1);
		} else if (code_point == '"' || code_point == '\\') {
			printf("\\%c", *start);
		} else if (code_point_is_control(code_point)) {
			printf("\\u%04" PRIx32, code_point);
		} else {
			fwrite(start, 1, (size_t)(text.data - start), stdout);
		}
	}
	putchar('"');
}

static void begin_member(struct json *json, const char *key)
{
	if (json->depth)
		printf("%s\n%*s", json->has_members ? "," : "", 2 * json->depth, "");
	json->has_members = true;
	if (key) {
		put_string(span_of_string(key));
		fputs(": ", stdout);
	}
}

static void put_literal(struct json *json, const char *key, const char *literal)
{
	begin_member(json, key);
	fputs(literal, stdout);
}

static void begin_container(struct json *json, const char *key, const char *bracket)
{
	put_literal(json, key, bracket);
	json->depth++;
	json->has_members = false;
}

static void end_container(struct json *json, const char *bracket)
{
	json->depth--;
	if (json->has_members)
		printf("\n%*s", 2 * json->depth, "");
	printf("%s%s", bracket, json->depth ? "" : "\n");
	json->has_members = true;
}

void json_begin_object(struct json *json, const char *key)
{
	begin_container(json, key, "{");
}

void json_end_object(struct json *json)
{
	end_container(json, "}");
}

void json_begin_array(struct json *json, const char *key)
{
	begin_container(json, key, "[");
}

void json_end_array(struct json *json)
{
	end_container(json, "]");
}

void json_string(struct json *json, const char *key, const char *value)
{
	if (value)
		json_span(json, key, span_of_string(value));
	else
		put_literal(json, key, "null");
}

void json_span(struct json *json, const char *key, struct span value)
{
	begin_member(json, key);
	put_string(value);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	begin_member(json, key);
	printf("%" PRIu64, value);
}

void json_double(struct json *json, const char *key, double value)
{
	begin_member(json, key);
	if (isfinite(value))
		printf("%.12g", value);
	else
		fputs("null", stdout);
}

void json_bool(struct json *json, const char *key, bool value)
{
	put_literal(json, key, value ? "true" : "false");
}
