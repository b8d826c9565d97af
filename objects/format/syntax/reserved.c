#include "objects/format/syntax/reserved.h"

#include "lib/compiler.h"

/* An NTFS short name has eight characters: up to six of a stem, a tilde and a number. */
#define SHORT_NAME_SIZE 8
#define SHORT_STEM_SIZE 6

static const struct reserved {
	enum reserved_name flag;
	const char *name;
	const char *hashed_stem; /* what NTFS uses once "~1" to "~4" are taken */
} files[] = {
	{ RESERVED_GITMODULES, ".gitmodules", "gi7eba" },
	{ RESERVED_GITATTRIBUTES, ".gitattributes", "gi7d29" },
	{ RESERVED_GITIGNORE, ".gitignore", "gi250a" },
	{ RESERVED_MAILMAP, ".mailmap", "maba30" },
};

/* Skips the lower-case @letter in either case. */
static bool skip_letter(struct span *in, char letter)
{
	uint8_t next = in->size ? in->data[0] : 0;

	if (next >= 'A' && next <= 'Z')
		next += 'a' - 'A';
	return next == (uint8_t)letter && cursor_skip(in, 1);
}

/* Skips as much of @word as is there, up to @limit letters, and says how many. */
static size_t skip_letters(struct span *in, const char *word, size_t limit)
{
	size_t count = 0;

	while (count < limit && skip_letter(in, word[count]))
		count++;
	return count;
}

static bool skip_word(struct span *in, const char *word)
{
	struct span rest = *in;

	if (skip_letters(&rest, word, strlen(word)) < strlen(word))
		return false;
	*in = rest;
	return true;
}

static bool skip_between(struct span *in, uint8_t low, uint8_t high)
{
	return in->size && in->data[0] >= low && in->data[0] <= high && cursor_skip(in, 1);
}

/* HFS+ ignores U+200C to U+200F, U+202A to U+202E, U+206A to U+206F and U+FEFF. */
static bool skip_hfs_ignorable(struct span *in)
{
	struct span rest = *in;
	bool ignorable;

	if (cursor_skip_prefix(&rest, "\xe2\x80"))
		ignorable = skip_between(&rest, 0x8c, 0x8f) || skip_between(&rest, 0xaa, 0xae);
	else if (cursor_skip_prefix(&rest, "\xe2\x81"))
		ignorable = skip_between(&rest, 0xaa, 0xaf);
	else
		ignorable = cursor_skip_prefix(&rest, "\xef\xbb\xbf");
	if (ignorable)
		*in = rest;
	return ignorable;
}

static bool is_on_hfs(struct span in, const char *name)
{
	for (;; name++) {
		while (skip_hfs_ignorable(&in))
			continue;
		if (!*name)
			return !in.size || in.data[0] == '/';
		if (!skip_letter(&in, *name))
			return false;
	}
}

/* NTFS drops final dots and spaces; one of @stops ends the name too. */
static bool ends_on_ntfs(struct span rest, const char *stops)
{
	while (skip_letter(&rest, '.') || skip_letter(&rest, ' '))
		continue;
	return !rest.size || strchr(stops, rest.data[0]);
}

static bool is_git_on_ntfs(struct span in)
{
	return (skip_word(&in, ".git") || skip_word(&in, "git~1")) && ends_on_ntfs(in, ":/\\");
}

static bool is_plain_short_name(struct span in, const struct reserved *file)
{
	return skip_letters(&in, file->name + 1, SHORT_STEM_SIZE) == SHORT_STEM_SIZE &&
	       skip_letter(&in, '~') && skip_between(&in, '1', '4') && ends_on_ntfs(in, ":");
}

static bool is_hashed_short_name(struct span in, const struct reserved *file)
{
	size_t size = skip_letters(&in, file->hashed_stem, SHORT_STEM_SIZE);

	if (!skip_letter(&in, '~') || !skip_between(&in, '1', '9'))
		return false;
	for (size += 2; size < SHORT_NAME_SIZE; size++)
		if (!skip_between(&in, '0', '9'))
			return false;
	return ends_on_ntfs(in, ":");
}

static bool is_file_on_ntfs(struct span in, const struct reserved *file)
{
	if (skip_word(&in, file->name))
		return ends_on_ntfs(in, ":");
	return is_plain_short_name(in, file) || is_hashed_short_name(in, file);
}

unsigned reserved_names(struct span name)
{
	struct span directory;
	unsigned found = 0;

	/* Every spelling starts with a dot or an ignorable character, or has a tilde early on. */
	if (name.size && (name.data[0] == '.' || name.data[0] >= 0x80 ||
			  memchr(name.data, '~', MIN_OF(name.size, SHORT_NAME_SIZE)))) {
		if (is_on_hfs(name, ".git") || is_git_on_ntfs(name))
			found |= RESERVED_GIT;
		for (size_t i = 0; i < ARRAY_SIZE(files); i++)
			if (is_on_hfs(name, files[i].name) || is_file_on_ntfs(name, &files[i]))
				found |= files[i].flag;
	}
	/* On Windows a backslash starts another name. git looks for the two dangerous ones. */
	while (cursor_take_until(&directory, &name, '\\')) {
		if (is_git_on_ntfs(name))
			found |= RESERVED_GIT;
		if (is_file_on_ntfs(name, &files[0]))
			found |= RESERVED_GITMODULES;
	}
	return found;
}
