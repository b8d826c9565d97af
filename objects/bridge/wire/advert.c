#include "objects/bridge/wire/advert.h"

#include <stdlib.h>

#include "objects/repo/refs/name.h"

#define MAX_CAPABILITIES 1024

const char *capability_value(const struct string_list *capabilities, const char *name)
{
	size_t size = strlen(name);

	for (size_t i = 0; i < capabilities->count; i++) {
		const char *item = capabilities->items[i];

		if (!strncmp(item, name, size) && (!item[size] || item[size] == '='))
			return item + size + (item[size] == '=');
	}
	return NULL;
}

static int add_capability(struct string_list *capabilities, struct span text, struct vcs_error *err)
{
	if (capabilities->count == MAX_CAPABILITIES)
		return error_set(err, VCS_ELIMIT, "protocol error: over %d capabilities",
				 MAX_CAPABILITIES);
	return text.size ? string_list_adopt(capabilities, string_from_span(text), err) : 0;
}

int capabilities_add(struct string_list *capabilities, struct span words, struct vcs_error *err)
{
	struct span word;
	int rc = 0;

	/* git reads no further than a NUL, and what is checked here must be what it would read. */
	if (cursor_take_until(&word, &words, '\0'))
		words = word;
	while (!rc && cursor_take_until(&word, &words, ' '))
		rc = add_capability(capabilities, word, err);
	return rc ? rc : add_capability(capabilities, words, err);
}

int capabilities_hash(const struct vcs_hash **out, const struct string_list *capabilities,
		      const struct wire *wire, struct vcs_error *err)
{
	const char *name = capability_value(capabilities, "object-format");

	*out = name ? hash_by_name(name) : hash_sha1();
	if (*out && (*out)->flags & HASH_OBJECT_FORMAT)
		return 0;
	return error_set(err, VCS_EUNSUPPORTED, "%s uses the object format '%s', which vcs lacks",
			 wire->peer, peer_text(span_of_string(name ? name : "")).text);
}

bool wire_refname_is_valid(struct span name)
{
	return span_is(name, "HEAD") || (span_starts_with(name, "refs/") && refname_is_valid(name));
}

static bool is_peeled_name_of(struct span name, const char *ref)
{
	return cursor_skip_prefix(&name, ref) && span_is(name, "^{}");
}

/* @line.data has a NUL after it. */
static int take_ref(struct advert *out, const struct wire *wire, struct packet line,
		    struct vcs_error *err)
{
	struct ref *last = out->refs.count ? &out->refs.refs[out->refs.count - 1] : NULL;
	struct span rest = line.data;
	bool is_shallow = cursor_skip_prefix(&rest, "shallow ");
	struct vcs_oid id;

	if (!cursor_take_oid(&id, &rest, out->hash) ||
	    (is_shallow ? rest.size : !cursor_skip_prefix(&rest, " ")))
		return wire_unexpected(wire, line, "a ref", err);
	if (is_shallow || span_is(rest, ".have"))
		return oid_list_add(is_shallow ? &out->shallow : &out->haves, &id, err);
	if (last && is_peeled_name_of(rest, last->name))
		last->peeled = id;
	/* Like git, pass over names that no ref can have, "capabilities^{}" among them. */
	if (!wire_refname_is_valid(rest) || oid_is_zero(&id))
		return 0;
	return ref_list_add(&out->refs, &(struct ref){ (char *)rest.data, .id = id }, err);
}

static int take_symrefs(struct advert *out, struct vcs_error *err)
{
	for (size_t i = 0; i < out->capabilities.count; i++) {
		struct span target = span_of_string(out->capabilities.items[i]), name;

		if (!cursor_skip_prefix(&target, "symref=") ||
		    !cursor_take_until(&name, &target, ':') || !wire_refname_is_valid(target))
			continue;
		for (struct ref *ref = out->refs.refs;
		     ref && ref < out->refs.refs + out->refs.count; ref++) {
			if (!ref->target && span_is(name, ref->name) &&
			    !(ref->target = string_from_span(target)))
				return error_no_memory(err);
		}
	}
	return 0;
}

static int read_refs(struct advert *out, struct wire *wire, struct packet line,
		     struct vcs_error *err)
{
	struct span words = line.data;
	int rc = cursor_take_until(&line.data, &words, '\0') ?
			 capabilities_add(&out->capabilities, words, err) :
			 0;

	if (!rc)
		rc = capabilities_hash(&out->hash, &out->capabilities, wire, err);
	while (!rc && line.kind != PACKET_FLUSH) {
		rc = take_ref(out, wire, line, err);
		if (!rc)
			rc = wire_read_line(&line, wire, err);
	}
	return rc ? rc : take_symrefs(out, err);
}

static int read_capabilities(struct advert *out, struct wire *wire, struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read_line(&line, wire, err);

	while (!rc && line.kind != PACKET_FLUSH) {
		rc = line.kind == PACKET_DATA ? add_capability(&out->capabilities, line.data, err) :
						wire_unexpected(wire, line, "a capability", err);
		if (!rc)
			rc = wire_read_line(&line, wire, err);
	}
	return rc ? rc : capabilities_hash(&out->hash, &out->capabilities, wire, err);
}

int advert_read(struct advert *out, struct wire *wire, struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read_line(&line, wire, err);

	if (!rc && span_is(line.data, "version 2")) {
		out->version = 2;
		return read_capabilities(out, wire, err);
	}
	if (!rc && span_is(line.data, "version 1")) {
		out->version = 1;
		rc = wire_read_line(&line, wire, err);
	}
	return rc ? rc : read_refs(out, wire, line, err);
}

/* The first line carries the capabilities. */
static void put_ref(struct wire *wire, struct buffer *capabilities, const struct vcs_hash *hash,
		    const struct vcs_oid *id, const char *name)
{
	if (capabilities->size)
		wire_printf(wire, "%s %s%c%s\n", oid_hex(id, hash).text, name, '\0',
			    buffer_string(capabilities));
	else
		wire_printf(wire, "%s %s\n", oid_hex(id, hash).text, name);
	capabilities->size = 0;
}

static void put_refs(struct wire *wire, const struct advert *advert)
{
	const struct vcs_hash *hash = advert->hash;
	const struct ref_list *refs = &advert->refs;
	struct buffer words = { 0 };

	for (size_t i = 0; i < advert->capabilities.count; i++)
		buffer_printf(&words, "%s ", advert->capabilities.items[i]);
	/* As in git, only HEAD's: they all have to fit one line. */
	if (!advert->is_verbatim && refs->count && refs->refs->target &&
	    !strcmp(refs->refs->name, "HEAD"))
		buffer_printf(&words, "symref=HEAD:%s ", refs->refs->target);
	if (!advert->is_verbatim)
		buffer_printf(&words, "object-format=%s", hash->name);
	for (size_t i = 0; i < refs->count; i++) {
		const struct ref *ref = &refs->refs[i];

		if (!oid_is_zero(&ref->id))
			put_ref(wire, &words, hash, &ref->id, ref->name);
		if (!oid_is_zero(&ref->peeled))
			wire_printf(wire, "%s %s^{}\n", oid_hex(&ref->peeled, hash).text,
				    ref->name);
	}
	for (size_t i = 0; i < advert->haves.count; i++)
		put_ref(wire, &words, hash, &advert->haves.ids[i], ".have");
	if (words.size)
		put_ref(wire, &words, hash, &(struct vcs_oid){ { 0 } }, "capabilities^{}");
	for (size_t i = 0; i < advert->shallow.count; i++)
		wire_printf(wire, "shallow %s\n", oid_hex(&advert->shallow.ids[i], hash).text);
	wire->unsent.failed |= words.failed;
	buffer_release(&words);
}

void advert_put(struct wire *wire, const struct advert *advert)
{
	if (advert->version)
		wire_printf(wire, "version %u\n", advert->version);
	if (advert->version == 2) {
		for (size_t i = 0; i < advert->capabilities.count; i++)
			wire_printf(wire, "%s\n", advert->capabilities.items[i]);
		if (!advert->is_verbatim)
			wire_printf(wire, "object-format=%s\n", advert->hash->name);
	} else {
		put_refs(wire, advert);
	}
	wire_put_flush(wire);
}

void advert_release(struct advert *advert)
{
	string_list_release(&advert->capabilities);
	ref_list_release(&advert->refs);
	free(advert->haves.ids);
	free(advert->shallow.ids);
	*advert = (struct advert){ 0 };
}
