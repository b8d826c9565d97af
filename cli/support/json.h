#ifndef CLI_SUPPORT_JSON_H
#define CLI_SUPPORT_JSON_H

/*
 * Writes one indented JSON value to stdout. @key is NULL at the top and in arrays. Bytes that
 * are not UTF-8 become U+FFFD, so the result is valid whatever it is given.
 */

#include "lib/cursor.h"

/* Zero-initialise. */
struct json {
	int depth;
	bool has_members;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* null if @value is NULL. */
void json_string(struct json *json, const char *key, const char *value);
void json_span(struct json *json, const char *key, struct span value);
void json_uint(struct json *json, const char *key, uint64_t value);
/* null if @value is not finite. */
void json_double(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);

#endif
