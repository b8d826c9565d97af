#include "cli/bench/machine.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "cli/support/human.h"
#include "lib/hash/cpu.h"
#include "lib/parallel.h"
#include "lib/system/system.h"
#include "version_number.h"

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

static void list_features(struct machine *out)
{
	static const struct {
		unsigned feature;
		const char *name;
	} known[] = {
		{ CPU_SSE41, "sse4.1" }, { CPU_AVX2, "avx2" }, { CPU_AVX512, "avx512" },
		{ CPU_SHA, "sha" },	 { CPU_NEON, "neon" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		size_t used = strlen(out->features);

		if (cpu_has(known[i].feature))
			snprintf(out->features + used, sizeof(out->features) - used, "%s%s",
				 used ? " " : "", known[i].name);
	}
}

void machine_describe(struct machine *out)
{
	struct utsname names = { 0 };

	*out = (struct machine){ .cpu = "unknown CPU", .cpus = parallel_thread_count(0) };
	uname(&names);
	snprintf(out->architecture, sizeof(out->architecture), "%s", names.machine);
	snprintf(out->system, sizeof(out->system), "%s %s", names.sysname, names.release);
	system_cpu_model(out->cpu, sizeof(out->cpu));
	list_features(out);
	snprintf(out->summary, sizeof(out->summary), "%s, %s, %u CPU%s, %s", out->cpu,
		 out->architecture, out->cpus, plural(out->cpus),
		 *out->features ? out->features : "no SIMD");
}

void machine_print_json(struct json *json)
{
	struct machine machine;

	machine_describe(&machine);
	json_begin_object(json, "machine");
	json_string(json, "cpu", machine.cpu);
	json_string(json, "architecture", machine.architecture);
	json_uint(json, "cpus", machine.cpus);
	json_string(json, "features", machine.features);
	json_string(json, "system", machine.system);
	json_string(json, "compiler", COMPILER);
	json_string(json, "vcs", VCS_VERSION);
	json_end_object(json);
}
