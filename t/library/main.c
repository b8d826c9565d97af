#include "client.h"

struct vcs_error err;

void check(int holds, const char *what, const char *file, int line)
{
	if (holds)
		return;
	fprintf(stderr, "%s:%d: %s\nlast error: %d %s\n", file, line, what, err.code, err.message);
	exit(1);
}

void print_id(const struct vcs_oid *id, const struct vcs_hash *hash)
{
	char hex[VCS_OID_HEX_SIZE];

	puts(vcs_oid_to_hex(hex, id, hash));
}

static void print_version(char **args)
{
	(void)args;
	puts(vcs_version());
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(char **args);
	} commands[] = {
		{ "version", print_version },
		{ "hashes", list_hashes },
		{ "hash", hash_messages },
		{ "keyed", hash_keyed },
		{ "register", register_hashes },
		{ "write", write_history },
		{ "many", write_many },
		{ "read", read_object },
		{ "refs", list_refs },
		{ "refuse", refuse },
		{ "translate", translate },
		{ "convert", convert },
		{ "convert-0.1.0", convert_with_first_options },
	};

	register_twins();
	for (size_t i = 0; argc > 1 && i < sizeof(commands) / sizeof(commands[0]); i++) {
		if (!strcmp(argv[1], commands[i].name)) {
			commands[i].run(argv + 2);
			return 0;
		}
	}
	return 2;
}
