#ifndef OBJECTS_FORMAT_SYNTAX_SYNTAX_H
#define OBJECTS_FORMAT_SYNTAX_SYNTAX_H

/* What `git fsck` finds wrong with one object, under git's names and in git's words. */

#include "objects/format/tree.h"

enum syntax_problem {
	/* Commits and tags */
	SYNTAX_NUL_IN_HEADER,
	SYNTAX_UNTERMINATED_HEADER,
	SYNTAX_MISSING_TREE,
	SYNTAX_BAD_TREE_ID,
	SYNTAX_BAD_PARENT_ID,
	SYNTAX_MISSING_AUTHOR,
	SYNTAX_MULTIPLE_AUTHORS,
	SYNTAX_MISSING_COMMITTER,
	SYNTAX_NUL_IN_COMMIT,
	SYNTAX_MISSING_OBJECT,
	SYNTAX_BAD_OBJECT_ID,
	SYNTAX_MISSING_TYPE,
	SYNTAX_BAD_TYPE,
	SYNTAX_MISSING_TAG,
	SYNTAX_BAD_TAG_NAME,
	SYNTAX_MISSING_TAGGER,
	/* Identities */
	SYNTAX_MISSING_NAME,
	SYNTAX_BAD_NAME,
	SYNTAX_MISSING_EMAIL,
	SYNTAX_NO_SPACE_BEFORE_EMAIL,
	SYNTAX_BAD_EMAIL,
	SYNTAX_NO_SPACE_BEFORE_DATE,
	SYNTAX_BAD_DATE,
	SYNTAX_ZERO_PADDED_DATE,
	SYNTAX_DATE_OVERFLOW,
	SYNTAX_BAD_TIMEZONE,
	/* Trees */
	SYNTAX_BAD_TREE,
	SYNTAX_NULL_ID,
	SYNTAX_FULL_PATHNAME,
	SYNTAX_LARGE_PATHNAME,
	SYNTAX_HAS_DOT,
	SYNTAX_HAS_DOTDOT,
	SYNTAX_HAS_DOTGIT,
	SYNTAX_ZERO_PADDED_MODE,
	SYNTAX_BAD_MODE,
	SYNTAX_DUPLICATE_ENTRIES,
	SYNTAX_NOT_SORTED,
	SYNTAX_GITMODULES_SYMLINK,
	SYNTAX_GITATTRIBUTES_SYMLINK,
	SYNTAX_GITIGNORE_SYMLINK,
	SYNTAX_MAILMAP_SYMLINK,
	/* Blobs that git interprets; only a tree can tell which those are. */
	SYNTAX_GITMODULES_MISSING,
	SYNTAX_GITMODULES_NOT_BLOB,
	SYNTAX_GITMODULES_LARGE,
	SYNTAX_GITMODULES_PARSE,
	SYNTAX_GITMODULES_NAME,
	SYNTAX_GITMODULES_PATH,
	SYNTAX_GITMODULES_URL,
	SYNTAX_GITMODULES_UPDATE,
	SYNTAX_GITATTRIBUTES_MISSING,
	SYNTAX_GITATTRIBUTES_NOT_BLOB,
	SYNTAX_GITATTRIBUTES_LARGE,
	SYNTAX_GITATTRIBUTES_LINE_LENGTH,
	SYNTAX_PROBLEM_COUNT,
};

/* A set of problems is a uint64_t of these. */
#define SYNTAX_BIT(problem) ((uint64_t)1 << (problem))

enum severity {
	SEVERITY_IGNORE,
	SEVERITY_WARNING,
	SEVERITY_ERROR,
};

/* git's message id, such as "badTimezone", and the text that goes with it. */
const char *syntax_problem_name(enum syntax_problem problem);
const char *syntax_problem_text(enum syntax_problem problem);
/* @strict turns most warnings into errors. */
enum severity syntax_problem_severity(enum syntax_problem problem, bool strict);

/* Removes the first problem from *@problems; false if there is none. */
static inline bool syntax_take_problem(enum syntax_problem *out, uint64_t *problems)
{
	if (!*problems)
		return false;
	*out = (enum syntax_problem)__builtin_ctzll(*problems);
	*problems &= *problems - 1;
	return true;
}

/*
 * Finds every problem, where git stops at a commit's or tag's first error. @strict also refuses
 * the legacy mode 100664. Fails only for lack of memory.
 */
MUST_CHECK int syntax_check(uint64_t *problems, enum vcs_object_type type, struct span body,
			    const struct vcs_hash *hash, bool strict, struct vcs_error *err);

/* Fails with VCS_EINVALID, giving the first error of a strict check; the caller adds the name. */
MUST_CHECK int syntax_require(enum vcs_object_type type, struct span body,
			      const struct vcs_hash *hash, struct vcs_error *err);

/* Its parts, for a caller that checks only what is new in a tree. */
uint64_t syntax_check_commit(struct span body, const struct vcs_hash *hash);
uint64_t syntax_check_tag(struct span body, const struct vcs_hash *hash);
uint64_t syntax_check_entry(const struct tree_entry *entry, const struct vcs_hash *hash,
			    bool strict);
/* A tree whose neighbours all pass this is sorted and has no name twice. Others may be too. */
bool syntax_neighbours_are_plain(const struct tree_entry *first, const struct tree_entry *second);

#endif
