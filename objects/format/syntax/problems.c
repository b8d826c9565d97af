#include "objects/format/syntax/syntax.h"

_Static_assert(SYNTAX_PROBLEM_COUNT <= 64, "a set of problems is one word");

enum weight {
	ALWAYS_ERROR,
	ERROR_IF_STRICT,
	NEVER_ERROR,
};

#define FORMAT "invalid format - "
#define IDENTITY "invalid author/committer line - "

/* Scripts match these names and texts, so they are git's. */
static const struct {
	const char *name;
	const char *text;
	enum weight weight;
} problems[SYNTAX_PROBLEM_COUNT] = {
	[SYNTAX_NUL_IN_HEADER] = { "nulInHeader", "unterminated header: NUL in it", ALWAYS_ERROR },
	[SYNTAX_UNTERMINATED_HEADER] = { "unterminatedHeader", "unterminated header",
					 ALWAYS_ERROR },
	[SYNTAX_MISSING_TREE] = { "missingTree", FORMAT "expected 'tree' line", ALWAYS_ERROR },
	[SYNTAX_BAD_TREE_ID] = { "badTreeSha1", "invalid 'tree' line format - bad sha1",
				 ALWAYS_ERROR },
	[SYNTAX_BAD_PARENT_ID] = { "badParentSha1", "invalid 'parent' line format - bad sha1",
				   ALWAYS_ERROR },
	[SYNTAX_MISSING_AUTHOR] = { "missingAuthor", FORMAT "expected 'author' line",
				    ALWAYS_ERROR },
	[SYNTAX_MULTIPLE_AUTHORS] = { "multipleAuthors", FORMAT "multiple 'author' lines",
				      ALWAYS_ERROR },
	[SYNTAX_MISSING_COMMITTER] = { "missingCommitter", FORMAT "expected 'committer' line",
				       ALWAYS_ERROR },
	[SYNTAX_NUL_IN_COMMIT] = { "nulInCommit", "NUL byte in the commit object body",
				   ERROR_IF_STRICT },
	[SYNTAX_MISSING_OBJECT] = { "missingObject", FORMAT "expected 'object' line",
				    ALWAYS_ERROR },
	[SYNTAX_BAD_OBJECT_ID] = { "badObjectSha1", "invalid 'object' line format - bad sha1",
				   ALWAYS_ERROR },
	[SYNTAX_MISSING_TYPE] = { "missingTypeEntry", FORMAT "expected 'type' line", ALWAYS_ERROR },
	[SYNTAX_BAD_TYPE] = { "badType", "invalid 'type' value", ALWAYS_ERROR },
	[SYNTAX_MISSING_TAG] = { "missingTagEntry", FORMAT "expected 'tag' line", ALWAYS_ERROR },
	[SYNTAX_BAD_TAG_NAME] = { "badTagName", "invalid 'tag' name", NEVER_ERROR },
	[SYNTAX_MISSING_TAGGER] = { "missingTaggerEntry", FORMAT "expected 'tagger' line",
				    NEVER_ERROR },
	[SYNTAX_MISSING_NAME] = { "missingNameBeforeEmail", IDENTITY "missing space before email",
				  ALWAYS_ERROR },
	[SYNTAX_BAD_NAME] = { "badName", IDENTITY "bad name", ALWAYS_ERROR },
	[SYNTAX_MISSING_EMAIL] = { "missingEmail", IDENTITY "missing email", ALWAYS_ERROR },
	[SYNTAX_NO_SPACE_BEFORE_EMAIL] = { "missingSpaceBeforeEmail",
					   IDENTITY "missing space before email", ALWAYS_ERROR },
	[SYNTAX_BAD_EMAIL] = { "badEmail", IDENTITY "bad email", ALWAYS_ERROR },
	[SYNTAX_NO_SPACE_BEFORE_DATE] = { "missingSpaceBeforeDate",
					  IDENTITY "missing space before date", ALWAYS_ERROR },
	[SYNTAX_BAD_DATE] = { "badDate", IDENTITY "bad date", ALWAYS_ERROR },
	[SYNTAX_ZERO_PADDED_DATE] = { "zeroPaddedDate", IDENTITY "zero-padded date", ALWAYS_ERROR },
	[SYNTAX_DATE_OVERFLOW] = { "badDateOverflow", IDENTITY "date causes integer overflow",
				   ALWAYS_ERROR },
	[SYNTAX_BAD_TIMEZONE] = { "badTimezone", IDENTITY "bad time zone", ALWAYS_ERROR },
	[SYNTAX_BAD_TREE] = { "badTree", "cannot be parsed as a tree", ALWAYS_ERROR },
	[SYNTAX_NULL_ID] = { "nullSha1", "contains entries pointing to null sha1",
			     ERROR_IF_STRICT },
	[SYNTAX_FULL_PATHNAME] = { "fullPathname", "contains full pathnames", ERROR_IF_STRICT },
	[SYNTAX_LARGE_PATHNAME] = { "largePathname", "contains excessively large pathname",
				    ERROR_IF_STRICT },
	[SYNTAX_HAS_DOT] = { "hasDot", "contains '.'", ERROR_IF_STRICT },
	[SYNTAX_HAS_DOTDOT] = { "hasDotdot", "contains '..'", ERROR_IF_STRICT },
	[SYNTAX_HAS_DOTGIT] = { "hasDotgit", "contains '.git'", ERROR_IF_STRICT },
	[SYNTAX_ZERO_PADDED_MODE] = { "zeroPaddedFilemode", "contains zero-padded file modes",
				      ERROR_IF_STRICT },
	[SYNTAX_BAD_MODE] = { "badFilemode", "contains bad file modes", NEVER_ERROR },
	[SYNTAX_DUPLICATE_ENTRIES] = { "duplicateEntries", "contains duplicate file entries",
				       ALWAYS_ERROR },
	[SYNTAX_NOT_SORTED] = { "treeNotSorted", "not properly sorted", ALWAYS_ERROR },
	[SYNTAX_GITMODULES_SYMLINK] = { "gitmodulesSymlink", ".gitmodules is a symbolic link",
					ALWAYS_ERROR },
	[SYNTAX_GITATTRIBUTES_SYMLINK] = { "gitattributesSymlink", ".gitattributes is a symlink",
					   NEVER_ERROR },
	[SYNTAX_GITIGNORE_SYMLINK] = { "gitignoreSymlink", ".gitignore is a symlink", NEVER_ERROR },
	[SYNTAX_MAILMAP_SYMLINK] = { "mailmapSymlink", ".mailmap is a symlink", NEVER_ERROR },
	[SYNTAX_GITMODULES_MISSING] = { "gitmodulesMissing", "unable to read .gitmodules blob",
					ALWAYS_ERROR },
	[SYNTAX_GITMODULES_NOT_BLOB] = { "gitmodulesBlob", "non-blob found at .gitmodules",
					 ALWAYS_ERROR },
	[SYNTAX_GITMODULES_LARGE] = { "gitmodulesLarge", ".gitmodules too large to parse",
				      ALWAYS_ERROR },
	[SYNTAX_GITMODULES_PARSE] = { "gitmodulesParse", "could not parse gitmodules blob",
				      NEVER_ERROR },
	[SYNTAX_GITMODULES_NAME] = { "gitmodulesName", "disallowed submodule name", ALWAYS_ERROR },
	[SYNTAX_GITMODULES_PATH] = { "gitmodulesPath", "disallowed submodule path", ALWAYS_ERROR },
	[SYNTAX_GITMODULES_URL] = { "gitmodulesUrl", "disallowed submodule url", ALWAYS_ERROR },
	[SYNTAX_GITMODULES_UPDATE] = { "gitmodulesUpdate", "disallowed submodule update setting",
				       ALWAYS_ERROR },
	[SYNTAX_GITATTRIBUTES_MISSING] = { "gitattributesMissing",
					   "unable to read .gitattributes blob", ALWAYS_ERROR },
	[SYNTAX_GITATTRIBUTES_NOT_BLOB] = { "gitattributesBlob", "non-blob found at .gitattributes",
					    ALWAYS_ERROR },
	[SYNTAX_GITATTRIBUTES_LARGE] = { "gitattributesLarge", ".gitattributes too large to parse",
					 ALWAYS_ERROR },
	[SYNTAX_GITATTRIBUTES_LINE_LENGTH] = { "gitattributesLineLength",
					       ".gitattributes has too long lines to parse",
					       ALWAYS_ERROR },
};

const char *syntax_problem_name(enum syntax_problem problem)
{
	return problems[problem].name;
}

const char *syntax_problem_text(enum syntax_problem problem)
{
	return problems[problem].text;
}

enum severity syntax_problem_severity(enum syntax_problem problem, bool strict)
{
	enum weight weight = problems[problem].weight;

	if (weight == ALWAYS_ERROR || (strict && weight == ERROR_IF_STRICT))
		return SEVERITY_ERROR;
	return SEVERITY_WARNING;
}

int syntax_require(enum vcs_object_type type, struct span body, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	enum syntax_problem problem;
	uint64_t found = 0;
	int rc = syntax_check(&found, type, body, hash, true, err);

	while (!rc && syntax_take_problem(&problem, &found))
		if (syntax_problem_severity(problem, true) == SEVERITY_ERROR)
			rc = error_set(err, VCS_EINVALID, "%s: %s", syntax_problem_name(problem),
				       syntax_problem_text(problem));
	return rc;
}
