#include "objects/format/translate.h"

#include <stdlib.h>

#include "lib/text.h"
#include "objects/format/headers.h"
#include "objects/format/signature.h"

struct translator_scratch {
	struct buffer unfolded; /* a mergetag as a tag */
	struct buffer moved;	/* a tag with its signatures moved */
	struct buffer undone;	/* and moved back */
	struct buffer pairs;	/* of struct id_pair: what the resolver said */
	struct buffer back;	/* the result, translated back */
};

struct id_pair {
	struct vcs_oid from;
	struct vcs_oid to;
};

/* One pass over one object: the bytes between its ids are copied as they come. */
struct rewrite {
	const struct translator *translator;
	struct buffer *out;
	struct span rest;     /* of the body, not yet copied */
	struct buffer *pairs; /* where to record the resolver's answers, or NULL */
	bool lost_link;	      /* the resolver gave the all-zero id */
};

static bool is_upper_case(struct span digits)
{
	bool upper = false;

	for (size_t i = 0; i < digits.size; i++) {
		if (digits.data[i] >= 'a')
			return false;
		upper |= digits.data[i] >= 'A';
	}
	return upper;
}

static void append_hex(struct buffer *out, const struct vcs_oid *id, size_t id_size, bool upper)
{
	char *digits = (char *)buffer_extend(out, 2 * id_size);

	if (!digits)
		return;
	hex_encode(digits, id->bytes, id_size);
	for (size_t i = 0; upper && i < 2 * id_size; i++)
		if (digits[i] >= 'a')
			digits[i] = (char)(digits[i] - 'a' + 'A');
}

/* Sets *@moved and fills the scratch buffer of that name if @tag's signatures move. */
static int move_signatures(bool *moved, const struct translator *translator, struct span tag,
			   struct vcs_error *err)
{
	struct translator_scratch *scratch = translator->scratch;

	*moved = tag_move_signatures(&scratch->moved, &scratch->undone, tag, translator->from,
				     translator->to);
	return scratch->moved.failed || scratch->undone.failed ? error_no_memory(err) : 0;
}

/* This and the next start at the newline that ends the "object" line. */
static int rewrite_tag_tail(struct rewrite *rewrite, struct vcs_error *err)
{
	struct span tail = rewrite->rest;
	bool moved;
	int rc;

	cursor_skip(&tail, 1);
	rc = move_signatures(&moved, rewrite->translator, tail, err);
	if (!rc && moved) {
		buffer_append_byte(rewrite->out, '\n');
		buffer_append_span(rewrite->out, buffer_span(&rewrite->translator->scratch->moved));
		rewrite->rest.size = 0;
	}
	return rc;
}

static int rewrite_mergetag_tail(struct rewrite *rewrite, struct vcs_error *err)
{
	struct translator_scratch *scratch = rewrite->translator->scratch;
	struct span after = rewrite->rest;
	struct header tail;
	bool moved = false;
	int rc;

	cursor_skip(&after, 1);
	if (!span_starts_with(after, " ") || !cursor_take_header(&tail, &after) ||
	    tail.raw.data[tail.raw.size - 1] != '\n')
		return 0;
	buffer_clear(&scratch->unfolded);
	header_unfold(&scratch->unfolded, tail.raw);
	rc = buffer_check(&scratch->unfolded, err);
	if (!rc)
		rc = move_signatures(&moved, rewrite->translator, buffer_span(&scratch->unfolded),
				     err);
	if (!rc && moved) {
		buffer_append_byte(rewrite->out, '\n');
		header_fold(rewrite->out, buffer_span(&scratch->moved));
		rewrite->rest = after;
	}
	return rc;
}

static int resolve(struct vcs_oid *out, struct rewrite *rewrite, const struct object_link *link,
		   struct vcs_error *err)
{
	const struct translator *translator = rewrite->translator;
	int rc;

	*out = (struct vcs_oid){ { 0 } };
	if (oid_is_zero(&link->id))
		return 0;
	rc = translator->resolve(out, translator->context, link, err);
	if (rc)
		return rc;
	rewrite->lost_link |= oid_is_zero(out);
	if (rewrite->pairs)
		buffer_append(rewrite->pairs, &(struct id_pair){ link->id, *out },
			      sizeof(struct id_pair));
	return 0;
}

static int rewrite_link(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct rewrite *rewrite = context;
	size_t id_size = rewrite->translator->to->digest_size;
	size_t gap = (size_t)(link->written.data - rewrite->rest.data);
	struct vcs_oid id;
	int rc = resolve(&id, rewrite, link, err);

	if (rc)
		return rc;
	buffer_append(rewrite->out, rewrite->rest.data, gap);
	cursor_skip(&rewrite->rest, gap + link->written.size);
	if (link->kind == LINK_ENTRY || link->kind == LINK_GITLINK) {
		buffer_append(rewrite->out, id.bytes, id_size);
		return 0;
	}
	append_hex(rewrite->out, &id, id_size, is_upper_case(link->written));
	if (link->kind == LINK_TAG_TARGET)
		return rewrite_tag_tail(rewrite, err);
	return link->kind == LINK_MERGETAG ? rewrite_mergetag_tail(rewrite, err) : 0;
}

static int rewrite_object(struct rewrite *rewrite, enum vcs_object_type type, struct vcs_error *err)
{
	int rc;

	buffer_clear(rewrite->out);
	rc = object_each_id(type, rewrite->rest, rewrite->translator->from, rewrite_link, rewrite,
			    err);
	if (rc)
		return rc;
	buffer_append_span(rewrite->out, rewrite->rest);
	return buffer_check(rewrite->out, err);
}

/*
 * Undoes the recorded answers in order. The way back may meet a link that the way there did not:
 * a line that is malformed under one hash can be well-formed under another.
 */
static int replay(struct vcs_oid *out, void *context, const struct object_link *link,
		  struct vcs_error *err)
{
	struct span *pairs = context, recorded;
	struct id_pair pair;

	if (cursor_take(&recorded, pairs, sizeof(pair))) {
		memcpy(&pair, recorded.data, sizeof(pair));
		*out = pair.from;
		if (oid_equal(&pair.to, &link->id))
			return 0;
	}
	return error_set(err, VCS_ECONFLICT, "the translation has a link that its source lacks");
}

static int check_way_back(bool *reversible, const struct translator *forward,
			  enum vcs_object_type type, struct span body, struct span translated,
			  struct vcs_error *err)
{
	struct translator_scratch *scratch = forward->scratch;
	struct span pairs = buffer_span(&scratch->pairs);
	const struct translator backward = { forward->to, forward->from, replay, &pairs, scratch };
	struct rewrite rewrite = { .translator = &backward,
				   .out = &scratch->back,
				   .rest = translated };
	int rc = rewrite_object(&rewrite, type, NULL);

	if (rc == VCS_ENOMEM || scratch->pairs.failed)
		return error_no_memory(err);
	*reversible = !rc && span_equal(buffer_span(&scratch->back), body);
	return 0;
}

int object_translate(struct buffer *out, bool *reversible, struct translator *translator,
		     enum vcs_object_type type, struct span body, struct vcs_error *err)
{
	struct rewrite rewrite = { .translator = translator, .out = out, .rest = body };
	int rc;

	if (!translator->scratch)
		translator->scratch = calloc(1, sizeof(*translator->scratch));
	if (!translator->scratch)
		return error_no_memory(err);
	/* Raw ids have one spelling, so only text needs the trial. */
	if (reversible && (type == VCS_OBJECT_COMMIT || type == VCS_OBJECT_TAG)) {
		rewrite.pairs = &translator->scratch->pairs;
		buffer_clear(rewrite.pairs);
	}
	rc = rewrite_object(&rewrite, type, err);
	if (rc || !reversible)
		return rc;
	if (rewrite.pairs)
		return check_way_back(reversible, translator, type, body, buffer_span(out), err);
	*reversible = !rewrite.lost_link;
	return 0;
}

void translator_release(struct translator *translator)
{
	struct translator_scratch *scratch = translator->scratch;

	if (!scratch)
		return;
	buffer_release(&scratch->unfolded);
	buffer_release(&scratch->moved);
	buffer_release(&scratch->undone);
	buffer_release(&scratch->pairs);
	buffer_release(&scratch->back);
	free(scratch);
	translator->scratch = NULL;
}
