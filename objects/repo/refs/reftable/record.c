#include "objects/repo/refs/reftable/record.h"

#include <inttypes.h>

#include "objects/pack/varint.h"
#include "objects/repo/refs/name.h"

/* After the ref's name: a NUL and the inverted update index. */
#define LOG_KEY_TAIL (1 + sizeof(uint64_t))

struct log_fields {
	struct span ids; /* old, then new */
	struct span name;
	struct span email;
	uint64_t time;
	/* The specification says minutes, but git stores the digits: -0130 is -130. */
	uint16_t zone;
	struct span message;
};

void reftable_append_varint(struct buffer *out, uint64_t value)
{
	uint8_t bytes[VARINT_MAX_SIZE];

	buffer_append(out, bytes, put_offset_varint(bytes, value));
}

static void append_text(struct buffer *out, struct span text)
{
	reftable_append_varint(out, text.size);
	buffer_append_span(out, text);
}

static bool take_text(struct span *out, struct span *in)
{
	uint64_t size;

	return cursor_take_offset_varint(&size, in) && size <= in->size &&
	       cursor_take(out, in, (size_t)size);
}

int reftable_key_compare(struct span a, struct span b)
{
	size_t common = a.size < b.size ? a.size : b.size;
	int order = common ? memcmp(a.data, b.data, common) : 0;

	return order ? order : (a.size > b.size) - (a.size < b.size);
}

static bool take_log_fields(struct log_fields *out, struct span *in, const struct vcs_hash *hash)
{
	return cursor_take(&out->ids, in, 2 * hash->digest_size) && take_text(&out->name, in) &&
	       take_text(&out->email, in) && cursor_take_offset_varint(&out->time, in) &&
	       cursor_take_be16(&out->zone, in) && take_text(&out->message, in);
}

static bool skip_ref(struct span *in, unsigned type, const struct vcs_hash *hash)
{
	struct span target;

	if (type == REFTABLE_SYMBOLIC)
		return take_text(&target, in);
	/* Each lower type is also its number of ids. */
	return type < REFTABLE_SYMBOLIC && cursor_skip(in, type * hash->digest_size);
}

static bool skip_log(struct span *in, const struct reftable_record *record,
		     const struct vcs_hash *hash)
{
	struct span rest = record->key, name;
	struct log_fields fields;

	if (!cursor_take_until(&name, &rest, '\0') || rest.size != sizeof(uint64_t))
		return false;
	return record->type == REFTABLE_DELETION ||
	       (record->type == REFTABLE_LOG_ENTRY && take_log_fields(&fields, in, hash));
}

bool reftable_take_value(struct reftable_record *record, struct span *in,
			 enum reftable_section section, const struct vcs_hash *hash)
{
	struct span rest;

	record->number = 0;
	if (section != REFTABLE_LOGS && !cursor_take_offset_varint(&record->number, in))
		return false;
	rest = *in;
	if (section == REFTABLE_REFS && !skip_ref(&rest, record->type, hash))
		return false;
	if (section == REFTABLE_LOGS && !skip_log(&rest, record, hash))
		return false;
	return cursor_take(&record->value, in, in->size - rest.size);
}

int reftable_decode_ref(struct ref *out, const struct reftable_record *record,
			const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span in = record->value, target;

	if (record->type != REFTABLE_SYMBOLIC) {
		out->id = oid_from_raw(in.data, hash);
		if (record->type == REFTABLE_PEELED_ID)
			out->peeled = oid_from_raw(in.data + hash->digest_size, hash);
		if (oid_is_zero(&out->id))
			return error_set(err, VCS_ECORRUPT, "the ref %.*s holds the null id",
					 SPAN_ARG(record->key));
		return 0;
	}
	if (!take_text(&target, &in) || !refname_is_valid(target))
		return error_set(err, VCS_ECORRUPT, "the ref %.*s points to an invalid name",
				 SPAN_ARG(record->key));
	out->target = string_from_span(target);
	return out->target ? 0 : error_no_memory(err);
}

unsigned reftable_encode_ref(struct buffer *value, const struct ref *ref,
			     const struct vcs_hash *hash)
{
	buffer_clear(value);
	if (ref->target) {
		append_text(value, span_of_string(ref->target));
		return REFTABLE_SYMBOLIC;
	}
	if (oid_is_zero(&ref->id))
		return REFTABLE_DELETION;
	buffer_append(value, ref->id.bytes, hash->digest_size);
	if (oid_is_zero(&ref->peeled))
		return REFTABLE_ID;
	buffer_append(value, ref->peeled.bytes, hash->digest_size);
	return REFTABLE_PEELED_ID;
}

void reftable_log_key(struct buffer *key, const char *name, uint64_t update_index)
{
	uint8_t tail[LOG_KEY_TAIL] = { 0 };

	store_be64(tail + 1, ~update_index);
	buffer_clear(key);
	buffer_append_string(key, name);
	buffer_append(key, tail, sizeof(tail));
}

const char *reftable_log_name(const struct reftable_record *record)
{
	return (const char *)record->key.data;
}

bool reftable_log_is_marker(const struct reftable_record *record, const struct vcs_hash *hash)
{
	static const uint8_t zeros[2 * VCS_OID_MAX_SIZE];

	return !memcmp(record->value.data, zeros, 2 * hash->digest_size);
}

int reftable_decode_log(struct reflog *log, const struct reftable_record *record,
			const struct vcs_hash *hash, struct vcs_error *err)
{
	struct reflog_entry entry = { 0 };
	struct span in = record->value;
	struct log_fields fields;

	if (!take_log_fields(&fields, &in, hash))
		return error_set(err, VCS_ECORRUPT, "bad entry in the reflog of %s", log->name);
	if (fields.message.size && fields.message.data[fields.message.size - 1] == '\n')
		fields.message.size--;
	if (fields.message.size) {
		entry.message = string_from_span(fields.message);
		if (!entry.message)
			return error_no_memory(err);
	}
	entry.old_id = oid_from_raw(fields.ids.data, hash);
	entry.new_id = oid_from_raw(fields.ids.data + hash->digest_size, hash);
	entry.update_index = ~load_be64(record->key.data + record->key.size - sizeof(uint64_t));
	entry.who = string_format("%.*s <%.*s> %" PRIu64 " %+05d", SPAN_ARG(fields.name),
				  SPAN_ARG(fields.email), fields.time, (int16_t)fields.zone);
	return reflog_adopt(log, entry, err);
}

/* The date is found from the end, so whatever reftable_decode_log() wrote is read back. */
static bool parse_who(struct log_fields *out, const char *who)
{
	const char *close = strrchr(who, '>'), *gap = strstr(who, " <");
	const char *open = gap ? gap + 1 : strchr(who, '<');
	struct span date;
	uint64_t zone;
	bool west;

	if (!open || !close || close < open)
		return false;
	out->name = span_of(who, (size_t)((gap ? gap : open) - who));
	out->email = span_of(open + 1, (size_t)(close - open) - 1);
	date = span_of_string(close);
	if (!cursor_skip_prefix(&date, "> ") || !cursor_take_decimal(&out->time, &date))
		return false;
	west = cursor_skip_prefix(&date, " -");
	if ((!west && !cursor_skip_prefix(&date, " +")) || !cursor_take_decimal(&zone, &date))
		return false;
	out->zone = (uint16_t)(west ? -zone : zone);
	return !date.size && zone <= (uint64_t)INT16_MAX + west;
}

int reftable_encode_log(struct buffer *value, const struct reflog_entry *entry,
			const struct vcs_hash *hash, struct vcs_error *err)
{
	static const struct reflog_entry marker;
	struct log_fields fields = { 0 };
	const char *message;
	uint8_t zone[2];

	if (!entry)
		entry = &marker;
	else if (!parse_who(&fields, entry->who))
		return error_set(err, VCS_EINVALID,
				 "'%s' is not of the form 'Name <email> 1600000000 +0000'",
				 entry->who);
	message = entry->message ? entry->message : "";
	store_be16(zone, fields.zone);

	buffer_clear(value);
	buffer_append(value, entry->old_id.bytes, hash->digest_size);
	buffer_append(value, entry->new_id.bytes, hash->digest_size);
	append_text(value, fields.name);
	append_text(value, fields.email);
	reftable_append_varint(value, fields.time);
	buffer_append(value, zone, sizeof(zone));
	reftable_append_varint(value, strlen(message) + 1);
	buffer_append_string(value, message);
	buffer_append_byte(value, '\n');
	return buffer_check(value, err);
}
