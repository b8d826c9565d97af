/* No line starts with '#' or ends in a space, which `git tag` would strip. */

#include <stdlib.h>

#include "objects/format/fields.h"
#include "objects/format/signature.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/refs.h"
#include "objects/statement/statement.h"
#include "objects/store/checked.h"

#define MAGIC "vcs-statement"
#define VERSION 1
#define MAX_WORDS 6

static void format_ref(struct buffer *out, const struct compare_ref *ref,
		       const struct vcs_hash *const hashes[2])
{
	if (ref->target)
		buffer_printf(out, "symref %s %s", ref->target, ref->names[NEW]);
	else
		buffer_printf(out, "ref %s %s %s", oid_hex(&ref->ids[OLD], hashes[OLD]).text,
			      oid_hex(&ref->ids[NEW], hashes[NEW]).text, ref->names[NEW]);
	if (strcmp(ref->names[OLD], ref->names[NEW]) != 0)
		buffer_printf(out, " was=%s", ref->names[OLD]);
	if (!oid_is_zero(&ref->rekeyed))
		buffer_printf(out, " rekeyed=%s", oid_hex(&ref->rekeyed, hashes[NEW]).text);
	buffer_append_byte(out, '\n');
}

void statement_format(struct buffer *out, const struct compare_report *report)
{
	const struct vcs_hash *const *hashes = report->hashes;

	buffer_printf(out, "These refs have the same history under %s and %s\n\n",
		      hashes[OLD]->name, hashes[NEW]->name);
	buffer_printf(out, MAGIC " %d %s %s\n", VERSION, hashes[OLD]->name, hashes[NEW]->name);
	for (size_t i = 0; i < report->ref_count; i++)
		format_ref(out, &report->refs[i], hashes);
	for (size_t i = 0; i < report->absent.count; i++)
		buffer_printf(out, "absent %s %s\n",
			      oid_hex(&report->absent.items[i].ids[OLD], hashes[OLD]).text,
			      oid_hex(&report->absent.items[i].ids[NEW], hashes[NEW]).text);
	for (size_t i = 0; i < report->original_count; i++) {
		const struct compare_original *original = &report->originals[i];
		char *digits;

		buffer_printf(out, "original %s ", oid_hex(&original->new_id, hashes[NEW]).text);
		digits = (char *)buffer_extend(out, 2 * original->body.size);
		if (digits)
			hex_encode(digits, original->body.data, original->body.size);
		buffer_append_byte(out, '\n');
	}
	buffer_printf(out, "end %zu\n",
		      report->ref_count + report->absent.count + report->original_count);
}

struct statement_line {
	char *words[MAX_WORDS + 1]; /* ends with NULL */
	size_t count;		    /* may be above MAX_WORDS */
	struct buffer text;
};

/* Any white space divides words, so CRLF and indentation do no harm. */
static int split_line(struct statement_line *line, struct span text, struct vcs_error *err)
{
	bool in_word = false;

	buffer_clear(&line->text);
	buffer_append_span(&line->text, text);
	buffer_append_byte(&line->text, ' ');
	line->count = 0;
	memset(line->words, 0, sizeof(line->words));
	for (size_t i = 0; !line->text.failed && i < line->text.size; i++) {
		char *at = (char *)line->text.data + i;
		const bool is_space = strchr(" \t\r", *at);

		if (is_space)
			*at = '\0';
		else if (!in_word && line->count++ < MAX_WORDS)
			line->words[line->count - 1] = at;
		in_word = !is_space;
	}
	return buffer_check(&line->text, err);
}

static int malformed(struct vcs_error *err)
{
	return error_set(err, VCS_EINVALID, "this is no line of a statement");
}

static bool is_number(const char *word, uint64_t *value)
{
	struct span digits = span_of_string(word);

	return cursor_take_decimal(value, &digits) && !digits.size;
}

static int parse_opening(struct compare_report *out, const struct statement_line *line,
			 struct vcs_error *err)
{
	uint64_t version;

	if (line->count < 2 || !is_number(line->words[1], &version))
		return malformed(err);
	if (version != VERSION)
		return error_set(err, VCS_EUNSUPPORTED,
				 "a statement of version %s needs a newer vcs", line->words[1]);
	if (line->count != 4)
		return malformed(err);
	for (int which = OLD; which <= NEW; which++) {
		const struct vcs_hash *hash = hash_by_name(line->words[2 + which]);

		if (!hash || !(hash->flags & HASH_OBJECT_FORMAT))
			return error_set(err, VCS_EUNSUPPORTED,
					 "'%s' is no object format; `vcs hashes` lists them",
					 line->words[2 + which]);
		out->hashes[which] = hash;
	}
	return 0;
}

static bool parse_id(struct vcs_oid *out, const char *word, const struct vcs_hash *hash)
{
	return word && oid_parse(out, span_of_string(word), hash) && !oid_is_zero(out);
}

static bool parse_ids(struct vcs_oid ids[2], char *const *words,
		      const struct compare_report *report)
{
	return parse_id(&ids[OLD], words[0], report->hashes[OLD]) &&
	       parse_id(&ids[NEW], words[1], report->hashes[NEW]);
}

/* @words start with the name. */
static int parse_ref(struct compare_report *out, struct compare_ref ref, char *const *words,
		     struct vcs_error *err)
{
	ref.names[OLD] = ref.names[NEW] = *words;
	if (!*words || !refname_is_valid(span_of_string(*words++)))
		return malformed(err);
	if (*words && string_starts_with(*words, "was="))
		ref.names[OLD] = *words++ + strlen("was=");
	if (*words && string_starts_with(*words, "rekeyed=") &&
	    parse_id(&ref.rekeyed, *words + strlen("rekeyed="), out->hashes[NEW]))
		words++;
	return *words ? malformed(err) : compare_report_add_ref(out, ref, err);
}

static int parse_original(struct compare_report *out, char *const *words, struct vcs_error *err)
{
	const size_t digits = strlen(words[1]);
	struct vcs_oid id;

	/* Each byte is written behind the digits that it was read from. */
	if (!parse_id(&id, words[0], out->hashes[NEW]) || digits % 2 ||
	    !hex_decode((uint8_t *)words[1], words[1], digits / 2))
		return malformed(err);
	return compare_report_add_original(out, &id, span_of(words[1], digits / 2), err);
}

static int parse_entry(struct compare_report *out, const struct statement_line *line,
		       struct vcs_error *err)
{
	const char *kind = line->words[0];
	struct compare_ref ref = { 0 };

	if (line->count > MAX_WORDS || line->count < 3)
		return malformed(err);
	if (!strcmp(kind, "ref") && parse_ids(ref.ids, line->words + 1, out))
		return parse_ref(out, ref, line->words + 3, err);
	if (!strcmp(kind, "absent") && line->count == 3 && parse_ids(ref.ids, line->words + 1, out))
		return compare_pairs_add(&out->absent, ref.ids, err);
	if (!strcmp(kind, "original") && line->count == 3)
		return parse_original(out, line->words + 1, err);
	ref.target = line->words[1];
	return strcmp(kind, "symref") ? malformed(err) : parse_ref(out, ref, line->words + 2, err);
}

static int parse_end(const struct compare_report *report, const struct statement_line *line,
		     struct vcs_error *err)
{
	const size_t found = report->ref_count + report->absent.count + report->original_count;
	uint64_t stated;

	if (line->count != 2 || !is_number(line->words[1], &stated))
		return malformed(err);
	if (stated != found)
		return error_set(err, VCS_ECORRUPT, "the statement has %zu entries, but says %s",
				 found, line->words[1]);
	return 0;
}

int statement_parse(struct compare_report *out, struct span text, struct vcs_error *err)
{
	struct statement_line line = { 0 };
	bool ended = false;
	size_t number = 0;
	struct span raw;
	int rc = 0;

	text_check_mark(&text);
	while (!rc && cursor_take_line(&raw, &text)) {
		number++;
		rc = split_line(&line, raw, err);
		if (rc || !line.count || line.words[0][0] == '#')
			continue;
		if (!strcmp(line.words[0], MAGIC)) {
			rc = out->hashes[NEW] ?
				     error_set(err, VCS_EINVALID,
					       "a second statement starts; check one at a time") :
				     parse_opening(out, &line, err);
		} else if (out->hashes[NEW] && !ended) {
			ended = !strcmp(line.words[0], "end");
			rc = ended ? parse_end(out, &line, err) : parse_entry(out, &line, err);
		}
	}
	buffer_release(&line.text);
	if (rc)
		return error_wrap(err, rc, "line %zu", number);
	if (!out->hashes[NEW])
		return error_set(err, VCS_EINVALID,
				 "it holds no statement; `vcs compare --statement` writes one");
	return ended ? 0 : error_set(err, VCS_ECORRUPT, "the statement is cut short");
}

int statement_read_tag(struct compare_report *out, struct vcs_repo *repo, const char *name,
		       struct vcs_error *err)
{
	char *ref =
		string_format("%s%s", string_starts_with(name, "refs/") ? "" : "refs/tags/", name);
	struct odb_reader reader = { .odb = repo->odb };
	struct buffer body = { 0 };
	enum vcs_object_type type;
	struct tag_fields tag;
	struct vcs_oid id;
	int rc = ref ? refs_resolve(&id, repo, ref, err) : error_no_memory(err);

	if (rc == VCS_ENOTFOUND)
		rc = error_set(err, rc, "there is no such tag; `git fetch --tags` may bring it");
	if (!rc)
		rc = odb_read_checked(&body, &type, &reader, &id, err);
	if (!rc && type != VCS_OBJECT_TAG)
		rc = error_set(err, VCS_EINVALID,
			       "it has no message; make it with `git tag -s -F STATEMENT`");
	if (!rc)
		rc = tag_parse(&tag, span_of(body.data, tag_signature_offset(buffer_span(&body))),
			       repo->hash, err);
	if (!rc)
		rc = statement_parse(out, tag.message, err);
	odb_reader_release(&reader);
	buffer_release(&body);
	free(ref);
	return rc ? error_wrap(err, rc, "tag %s", name) : 0;
}
