/* What `vcs compare` reads by itself: statements, and the rules of translation. */

#include <stdlib.h>

#include "objects/compare/text.h"
#include "objects/format/translate.h"
#include "objects/statement/statement.h"
#include "t/fuzz/fuzz.h"

/* A statement that is read and written again means the same. */
bool fuzz_statement(const struct fuzz_input *input)
{
	struct compare_report first = { 0 }, second = { 0 };
	struct buffer text = { 0 }, again = { 0 };
	const bool valid = !statement_parse(&first, input->bytes, &fuzz_error);

	if (valid) {
		statement_format(&text, &first);
		REQUIRE(!statement_parse(&second, buffer_span(&text), &fuzz_error));
		statement_format(&again, &second);
		REQUIRE(span_equal(buffer_span(&text), buffer_span(&again)));
	}
	compare_report_release(&first);
	compare_report_release(&second);
	buffer_release(&text);
	buffer_release(&again);
	return valid;
}

static int invent_id(struct vcs_oid *out, void *hash, const struct object_link *link,
		     UNUSED struct vcs_error *err)
{
	*out = object_id(hash, VCS_OBJECT_BLOB, span_of(&link->id, sizeof(link->id)));
	return 0;
}

/* A commit, or as the variant a tag. The comparison accepts the translation, and no longer text. */
bool fuzz_second_opinion(const struct fuzz_input *input)
{
	const enum vcs_object_type type = input->variant ? VCS_OBJECT_TAG : VCS_OBJECT_COMMIT;
	struct translator translator = { input->hash, input->other_hash, invent_id,
					 .context = (void *)input->other_hash };
	const struct compare_text old = { input->bytes, input->hash };
	struct compare_verdict verdict = { 0 };
	struct oid_list links = { 0 };
	struct buffer new = { 0 };
	struct span rest;
	bool plain;
	const bool valid =
		accepted(compare_text_open(&links, &rest, &plain, type, old, &fuzz_error));

	REQUIRE(valid ==
		accepted(object_translate(&new, NULL, &translator, type, old.body, &fuzz_error)));
	for (int added = 0; valid && added < 2; added++) {
		const struct compare_text text = { buffer_span(&new), input->other_hash };

		REQUIRE(!compare_texts(&verdict, type, old, text, &fuzz_error));
		REQUIRE(!verdict.difference[0] == !added);
		REQUIRE(added || !plain ||
			(new.size >=
			 rest.size &&span_equal(
				 rest, span_of(new.data + new.size - rest.size, rest.size))));
		buffer_append_byte(&new, 'x');
	}
	translator_release(&translator);
	buffer_release(&new);
	free(links.ids);
	free(verdict.late.items);
	return valid;
}
