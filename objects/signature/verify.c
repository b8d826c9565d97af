#include "objects/signature/verify.h"

#include <stdlib.h>

#include "objects/format/fields.h"
#include "objects/format/headers.h"
#include "objects/format/signature.h"
#include "objects/signature/form.h"
#include "objects/store/checked.h"

#define SIGNATURE_HEADER "gpgsig"
/* Each costs a run of a program and a pass over the commit. */
#define MAX_MERGE_TAGS 256

/* What bears signatures: a commit, a tag, or a tag inside a commit. */
struct subject {
	const struct vcs_oid *id;
	enum vcs_object_type type;
	struct span stored;
	size_t merge_tag; /* which of the commit's it is, from 1; 0 for the object itself */
};

int verifier_open(struct verifier *verifier, struct vcs_repo *repo, struct vcs_error *err)
{
	verifier->repo = repo;
	verifier->reader.odb = repo->odb;
	return signature_settings_load(&verifier->settings, repo, err);
}

void verifier_release(struct verifier *verifier)
{
	for (size_t i = 0; i < verifier->forms_count; i++)
		forms_release(&verifier->forms[i]);
	free(verifier->forms);
	odb_reader_release(&verifier->reader);
}

/* Put off until needed, so that a damaged table does not stand in the way of native signatures. */
static int list_forms(struct verifier *verifier, struct vcs_error *err)
{
	const struct map_set *maps;
	size_t count = 0;
	int rc = repo_maps(&maps, verifier->repo, err);

	if (rc || verifier->forms)
		return rc;
	while (map_set_at(maps, count))
		count++;
	verifier->forms = array_new(count, sizeof(*verifier->forms));
	if (!verifier->forms)
		return error_no_memory(err);
	verifier->forms_count = count;
	for (size_t i = 0; i < count; i++)
		verifier->forms[i] = (struct forms){
			.repo = verifier->repo,
			.reader = &verifier->reader,
			.hash = map_table_hash(map_set_at(maps, i), MAP_OTHER),
		};
	return 0;
}

/* The hash that a signature header is for; NULL for any other header. */
static const struct vcs_hash *hash_of_header(struct span name)
{
	const struct vcs_hash *hash;

	if (span_is(name, SIGNATURE_HEADER))
		return hash_sha1();
	if (!cursor_skip_prefix(&name, SIGNATURE_HEADER "-"))
		return NULL;
	for (size_t i = 0; (hash = hash_at(i)); i++)
		if (hash != hash_sha1() && (hash->flags & HASH_OBJECT_FORMAT) &&
		    span_is(name, hash->name))
			break;
	return hash;
}

static void append_value(struct buffer *out, struct header header)
{
	cursor_skip(&header.raw, header.name.size);
	header_unfold(out, header.raw);
}

static bool has_body_signature(const struct subject *subject)
{
	return subject->type == VCS_OBJECT_TAG &&
	       tag_signature_offset(subject->stored) < subject->stored.size;
}

static bool is_signed_under(const struct subject *subject, const struct vcs_hash *hash, bool native)
{
	struct header header;

	if (native && subject->type == VCS_OBJECT_TAG)
		return has_body_signature(subject);
	for (struct span in = subject->stored; cursor_take_header(&header, &in);)
		if (hash_of_header(header.name) == hash)
			return true;
	return false;
}

/* Replaces @out with the next merge tag among the headers @in. */
static bool take_merge_tag(struct buffer *out, struct span *in)
{
	struct header header;

	buffer_clear(out);
	while (cursor_take_header(&header, in)) {
		if (span_is(header.name, "mergetag")) {
			append_value(out, header);
			return true;
		}
	}
	return false;
}

/* The commit that a merge tag names may be absent, as in a shallow clone. */
static int prove_merged_commit(struct forms *forms, struct span tag, struct vcs_error *err)
{
	struct tag_fields fields;
	int rc = tag_parse(&fields, tag, forms->repo->hash, err);

	if (!rc)
		rc = odb_exists(forms->repo->odb, &fields.target, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	return forms_prove(forms, &fields.target, err);
}

static int rebuild_merge_tag(struct buffer *out, struct forms *forms, const struct subject *subject,
			     struct vcs_error *err)
{
	struct buffer commit = { 0 };
	int rc = forms_read(&commit, forms, subject->id, err);
	struct span in = buffer_span(&commit);

	for (size_t i = 0; !rc && i < subject->merge_tag; i++)
		take_merge_tag(out, &in);
	buffer_release(&commit);
	return rc ? rc : prove_merged_commit(forms, subject->stored, err);
}

/* Fills the empty @out with @subject as it is under the hash of @signature. */
static int rebuild(struct buffer *out, struct checked_signature *signature,
		   struct verifier *verifier, const struct subject *subject, struct vcs_error *err)
{
	const struct map_table *table;
	struct forms *forms;
	int rc;

	if (signature->hash == verifier->repo->hash) {
		buffer_append_span(out, subject->stored);
		return 0;
	}
	rc = list_forms(verifier, err);
	if (rc)
		return rc;
	rc = other_ids_table(&table, verifier->repo, signature->hash, err);
	if (rc) {
		signature->answer.result = SIGNATURE_NO_TABLE;
		return rc;
	}
	for (forms = verifier->forms; forms->hash != signature->hash;)
		forms++;
	if (subject->merge_tag)
		return rebuild_merge_tag(out, forms, subject, err);
	rc = forms_prove(forms, subject->id, err);
	return rc ? rc : forms_read(out, forms, subject->id, err);
}

/* No signature covers another. In a commit, git takes any header that starts like one for one. */
static void split_form(struct buffer *payload, struct buffer *signature, struct span form,
		       enum vcs_object_type type, const struct vcs_hash *hash)
{
	bool is_commit = type == VCS_OBJECT_COMMIT;
	struct span in = form;
	struct header header;

	if (!is_commit && cursor_take(&in, &form, tag_signature_offset(form)))
		buffer_append_span(signature, form);
	while (cursor_take_header(&header, &in)) {
		const struct vcs_hash *named = hash_of_header(header.name);

		if (is_commit && named == hash)
			append_value(signature, header);
		if (!named && !(is_commit && span_starts_with(header.name, SIGNATURE_HEADER)))
			buffer_append_span(payload, header.raw);
	}
	buffer_append_span(payload, in);
}

static uint64_t signing_time(struct span payload, enum vcs_object_type type)
{
	struct identity signer;
	struct header header;

	while (cursor_take_header(&header, &payload))
		if (span_is(header.name, type == VCS_OBJECT_TAG ? "tagger" : "committer"))
			return identity_parse(&signer, header.value) ? signer.time : 0;
	return 0;
}

static int rebuild_and_check(struct checked_signature *out, struct verifier *verifier,
			     const struct subject *subject, struct vcs_error *err)
{
	struct buffer form = { 0 }, signature = { 0 };
	int rc = rebuild(&form, out, verifier, subject, err);

	if (!rc)
		split_form(&out->payload, &signature, buffer_span(&form), subject->type, out->hash);
	if (form.failed || signature.failed || out->payload.failed)
		rc = error_no_memory(err);
	if (!rc) {
		struct span payload = buffer_span(&out->payload);
		const struct signed_text text = { payload, buffer_span(&signature),
						  signing_time(payload, subject->type) };

		rc = signature_check(&out->answer, &verifier->settings, &text, err);
	}
	buffer_release(&form);
	buffer_release(&signature);
	return rc;
}

/* Fails only for want of memory; any other trouble is the outcome for this one signature. */
static int check_one(struct checked_signature *out, struct verifier *verifier,
		     const struct subject *subject, struct vcs_error *err)
{
	struct vcs_error problem;
	struct tag_fields tag;
	int rc = rebuild_and_check(out, verifier, subject, &problem);

	if (rc)
		out->problem = strdup(problem.message);
	if (subject->merge_tag) {
		if (tag_parse(&tag, subject->stored, verifier->repo->hash, NULL) || !tag.name.size)
			tag.name = span_of_string("");
		out->merge_tag = string_from_span(tag.name);
	}
	if (rc == VCS_ENOMEM || (rc && !out->problem) || (subject->merge_tag && !out->merge_tag))
		return error_no_memory(err);
	return 0;
}

static void checked_signature_release(struct checked_signature *signature)
{
	free(signature->merge_tag);
	free(signature->problem);
	signature_answer_release(&signature->answer);
	buffer_release(&signature->payload);
}

static bool signature_stays_in_body(const struct subject *subject, const struct vcs_hash *from,
				    const struct vcs_hash *to)
{
	struct buffer moved = { 0 }, scratch = { 0 };
	bool moves = tag_move_signatures(&moved, &scratch, subject->stored, from, to);

	buffer_release(&moved);
	buffer_release(&scratch);
	return !moves;
}

/*
 * Translation leaves a signature in a tag's body if moving it could not be undone, so there it may
 * be over any hash. Replaces the bad @native with a better outcome under another, if there is one.
 */
static int retry_unmoved(struct checked_signature *native, struct verifier *verifier,
			 const struct subject *subject, struct vcs_error *err)
{
	int rc = list_forms(verifier, err);

	for (size_t i = 0;
	     !rc && native->answer.result == SIGNATURE_BAD && i < verifier->forms_count; i++) {
		struct checked_signature other = { .hash = verifier->forms[i].hash };

		if (!signature_stays_in_body(subject, verifier->repo->hash, other.hash))
			continue;
		rc = check_one(&other, verifier, subject, err);
		if (rc || other.answer.result == SIGNATURE_BAD) {
			checked_signature_release(&other);
		} else {
			checked_signature_release(native);
			*native = other;
		}
	}
	return rc;
}

static int check_subject(struct verification *out, struct verifier *verifier,
			 const struct subject *subject, struct vcs_error *err)
{
	const struct vcs_hash *hash;
	int rc = 0;

	for (size_t i = 0; !rc && (hash = hash_at(i)); i++) {
		bool native = hash == verifier->repo->hash;
		struct checked_signature *signature;

		if (!is_signed_under(subject, hash, native))
			continue;
		rc = ARRAY_RESERVE(out->signatures, out->capacity, out->count + 1, err);
		if (rc)
			break;
		signature = &out->signatures[out->count++];
		*signature = (struct checked_signature){ .hash = hash };
		rc = check_one(signature, verifier, subject, err);
		if (!rc && native && subject->type == VCS_OBJECT_TAG &&
		    signature->answer.result == SIGNATURE_BAD)
			rc = retry_unmoved(signature, verifier, subject, err);
	}
	return rc;
}

static int check_merge_tags(struct verification *out, struct verifier *verifier,
			    const struct subject *commit, struct vcs_error *err)
{
	struct subject subject = { .id = commit->id, .type = VCS_OBJECT_TAG };
	struct buffer tag = { 0 };
	int rc = 0;

	for (struct span in = commit->stored; !rc && take_merge_tag(&tag, &in);) {
		subject.stored = buffer_span(&tag);
		if (++subject.merge_tag > MAX_MERGE_TAGS)
			rc = error_set(err, VCS_ELIMIT, "it has more than %d merge tags",
				       MAX_MERGE_TAGS);
		else
			rc = buffer_check(&tag, err);
		if (!rc)
			rc = check_subject(out, verifier, &subject, err);
	}
	buffer_release(&tag);
	return rc;
}

static bool judge(const struct verification *verification)
{
	bool any_good = false;

	for (size_t i = 0; i < verification->own_count; i++) {
		enum signature_result result = verification->signatures[i].answer.result;

		if (result == SIGNATURE_GOOD)
			any_good = true;
		else if (result != SIGNATURE_NO_TABLE)
			return false;
	}
	return any_good;
}

int verify_object(struct verification *out, struct verifier *verifier, const struct vcs_oid *id,
		  enum vcs_object_type type, struct vcs_error *err)
{
	struct subject subject = { .id = id };
	struct buffer body = { 0 };
	int rc = odb_read_checked(&body, &subject.type, &verifier->reader, id, err);

	subject.stored = buffer_span(&body);
	if (!rc && subject.type != type)
		rc = error_set(err, VCS_EINVALID, "it is a %s, not a %s",
			       object_type_name(subject.type), object_type_name(type));
	if (!rc)
		rc = check_subject(out, verifier, &subject, err);
	out->own_count = out->count;
	if (!rc && type == VCS_OBJECT_COMMIT)
		rc = check_merge_tags(out, verifier, &subject, err);
	out->good = !rc && judge(out);
	buffer_release(&body);
	return rc;
}

void verification_release(struct verification *verification)
{
	for (size_t i = 0; i < verification->count; i++)
		checked_signature_release(&verification->signatures[i]);
	free(verification->signatures);
	*verification = (struct verification){ 0 };
}
