// A debugger in miniature: `client IMAGE cuda|amd` calls every function of the library.
// The image is the one that tests/library/image.rs describes.

#include <assert.h>
#include <lanework_ompd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(code, call) assert((call) == ompd_rc_##code)
#define OK(call) EXPECT(ok, call)

enum { BASE = 0x100000, SPMD = 7, GENERIC = 8, PTHREAD = 0, LWP = 1, HOST = 1 };

struct _ompd_aspace_cont {
  char bytes[1 << 16];
  size_t size;
};

static ompd_address_space_context_t host, gpu;
static ompd_address_space_handle_t *process, *device;
static bool is_cuda;
static ompd_thread_id_t kind;
static ompd_size_t id_size;
static int allocated, allowed = -1;

static ompd_rc_t allocate(ompd_size_t size, void **memory) {
  if (allowed-- == 0)
    return ompd_rc_nomem;
  allocated++;
  *memory = malloc(size);
  return ompd_rc_ok;
}

static ompd_rc_t release(void *memory) {
  allocated--;
  free(memory);
  return ompd_rc_ok;
}

static ompd_rc_t look_up(ompd_address_space_context_t *space, ompd_thread_context_t *thread,
                         const char *name, ompd_address_t *found, const char *file) {
  assert(!thread && !file);
  *found = (ompd_address_t){0, strcmp(name, "lanework_ompd_layout") ? BASE + 0x400 : BASE};
  return space == &gpu ? ompd_rc_ok : ompd_rc_error;
}

static ompd_rc_t read_memory(ompd_address_space_context_t *space, ompd_thread_context_t *thread,
                             const ompd_address_t *from, ompd_size_t size, void *into) {
  assert(!thread && from->address >= BASE && from->address + size <= BASE + space->size);
  assert(from->segment == (is_cuda ? LANEWORK_OMPD_SEGMENT_CUDA : LANEWORK_OMPD_SEGMENT_AMD));
  memcpy(into, space->bytes + (from->address - BASE), size);
  return ompd_rc_ok;
}

static ompd_rc_t read_string(ompd_address_space_context_t *space, ompd_thread_context_t *thread,
                             const ompd_address_t *from, ompd_size_t size, void *into) {
  assert(!thread);
  strncpy(into, space->bytes + (from->address - BASE), size);
  return ompd_rc_ok;
}

static void expect_text(const char *text, const char *expected) {
  assert(!strcmp(text, expected));
  release((void *)text);
}

typedef union {
  lanework_ompd_cuda_id_t cuda;
  lanework_ompd_amd_id_t amd;
} Id;

static Id id_of(uint64_t launch, uint64_t block, uint64_t thread) {
  if (is_cuda)
    return (Id){.cuda = {1, 0xc0, 32, launch, {4, 1, 1}, {32, 1, 1}, {block}, {thread}}};
  return (Id){.amd = {launch, block, thread}};
}

static ompd_thread_handle_t *thread_of(Id id) {
  ompd_thread_handle_t *thread;
  OK(ompd_get_thread_handle(device, kind, id_size, &id, &thread));
  return thread;
}

static ompd_icv_id_t icv(const char *wanted, ompd_scope_t expected) {
  ompd_icv_id_t id = 0, found = 0;
  for (int more = 1; more;) {
    const char *name;
    ompd_scope_t scope;
    OK(ompd_enumerate_icvs(device, id, &id, &name, &scope, &more));
    if (!strcmp(name, wanted) && scope == expected)
      found = id;
    release((void *)name);
  }
  return found;
}

static ompd_word_t number(void *handle, ompd_scope_t scope, const char *name) {
  ompd_word_t value;
  OK(ompd_get_icv_from_scope(handle, scope, icv(name, scope), &value));
  return value;
}

static void start(void) {
  ompd_callbacks_t callbacks = {.alloc_memory = allocate, .free_memory = release};
  ompd_word_t version;
  const char *name, *runtime;
  OK(ompd_get_api_version(&version));
  OK(ompd_get_version_string(&name));
  EXPECT(unsupported, ompd_finalize());
  EXPECT(callback_error, ompd_process_initialize(&host, &process));
  EXPECT(bad_input, ompd_initialize(version, NULL));
  EXPECT(bad_input, ompd_initialize(version, &callbacks));
  callbacks.symbol_addr_lookup = look_up;
  callbacks.read_memory = read_memory;
  callbacks.read_string = read_string;
  EXPECT(unsupported, ompd_initialize(1, &callbacks));
  OK(ompd_initialize(version, &callbacks));

  ompd_device_t vendor = is_cuda ? LANEWORK_OMPD_DEVICE_CUDA : LANEWORK_OMPD_DEVICE_AMD;
  OK(ompd_process_initialize(&host, &process));
  EXPECT(unsupported, ompd_device_initialize(process, &gpu, HOST, 0, NULL, &device));
  EXPECT(unavailable, ompd_device_initialize(process, &host, vendor, 0, NULL, &device));
  OK(ompd_device_initialize(process, &gpu, vendor, 0, NULL, &device));
  OK(ompd_get_omp_version(device, &version));
  assert(version == 202111);
  OK(ompd_get_omp_version_string(device, &runtime));
  expect_text(runtime, name);

  const char *const *vars;
  OK(ompd_get_display_control_vars(device, &vars));
  for (const char *const *var = vars; *var; var++)
    assert(strchr(*var, '='));
  OK(ompd_rel_display_control_vars(&vars));
}

static void ids(void) {
  ompd_thread_id_t *kinds;
  ompd_size_t *sizes;
  int count, order, reverse;
  allowed = 1;
  EXPECT(nomem, ompd_get_device_thread_id_kinds(device, &kinds, &sizes, &count));
  OK(ompd_get_device_thread_id_kinds(device, &kinds, &sizes, &count));
  assert(count == 1 && *kinds == kind && *sizes == id_size);
  release(kinds);
  release(sizes);

  Id id = id_of(SPMD, 2, 5), other = id_of(SPMD, 2, 31), absent = id_of(SPMD, 3, 0), found;
  ompd_thread_handle_t *thread = thread_of(id), *member;
  ompd_thread_id_t foreign[] = {
      PTHREAD, LWP, is_cuda ? LANEWORK_OMPD_THREAD_ID_AMD : LANEWORK_OMPD_THREAD_ID_CUDA};
  for (int i = 0; i < 3; i++) {
    EXPECT(unsupported, ompd_get_thread_handle(device, foreign[i], id_size, &id, &member));
    EXPECT(unsupported, ompd_get_thread_id(thread, foreign[i], id_size, &found));
  }
  EXPECT(unsupported, ompd_get_thread_handle(process, PTHREAD, 8, &id, &member));
  EXPECT(bad_input, ompd_get_thread_handle(device, kind, 8, &id, &member));
  EXPECT(bad_input, ompd_get_thread_handle(device, kind, id_size, NULL, &member));
  EXPECT(bad_input, ompd_get_thread_handle(device, kind, id_size, &id, NULL));
  EXPECT(unavailable, ompd_get_thread_handle(device, kind, id_size, &absent, &member));
  EXPECT(bad_input, ompd_get_thread_id(thread, kind, id_size + 8, &found));
  EXPECT(stale_handle, ompd_get_thread_id(NULL, kind, id_size, &found));

  ompd_parallel_handle_t *region;
  ompd_address_space_handle_t *owner;
  OK(ompd_get_curr_parallel_handle(thread, &region));
  OK(ompd_get_thread_in_parallel(region, 31, &member));
  OK(ompd_get_thread_id(member, kind, id_size, &found));
  assert(!memcmp(&found, &other, id_size));
  OK(ompd_get_device_from_thread(member, &owner));
  OK(ompd_thread_handle_compare(thread, member, &order));
  OK(ompd_thread_handle_compare(member, thread, &reverse));
  assert(owner == device && order * reverse < 0);
  OK(ompd_rel_parallel_handle(region));
  OK(ompd_rel_thread_handle(thread));
  OK(ompd_rel_thread_handle(member));
}

static void states(void) {
  ompd_word_t state = ompt_state_undefined;
  for (ompd_word_t more = 1; more;) {
    const char *name, *expected = "";
    OK(ompd_enumerate_states(device, state, &state, &name, &more));
#define NAME(text, value) expected = state == value ? #text : expected;
    FOREACH_OMPT_STATE(NAME)
    expect_text(name, expected);
  }

  ompd_thread_handle_t *thread = thread_of(id_of(SPMD, 2, 31));
  ompd_wait_id_t wait_id;
  OK(ompd_get_state(thread, &state, NULL));
  OK(ompd_get_state(thread, &state, &wait_id));
  assert(state == ompt_state_wait_lock && wait_id == 0xbeef0);
  assert(number(thread, ompd_scope_thread, "team-num-var") == 2);
  assert(number(device, ompd_scope_address_space, "debug-var") == 1);
  OK(ompd_rel_thread_handle(thread));
}

static void tasks(void) {
  ompd_thread_handle_t *thread = thread_of(id_of(GENERIC, 0, 2));
  ompd_task_handle_t *task, *parent, *before, *implicit;
  ompd_parallel_handle_t *region, *outer;
  int order;
  OK(ompd_get_curr_task_handle(thread, &task));
  OK(ompd_rel_thread_handle(thread));
  OK(ompd_get_generating_task_handle(task, &parent));
  OK(ompd_get_scheduling_task_handle(task, &before));
  OK(ompd_get_task_parallel_handle(task, &region));
  OK(ompd_get_enclosing_parallel_handle(region, &outer));
  OK(ompd_get_task_in_parallel(region, 2, &implicit));
  OK(ompd_task_handle_compare(before, implicit, &order));
  assert(order == 0);
  OK(ompd_parallel_handle_compare(region, outer, &order));
  assert(order != 0);
  assert(number(region, ompd_scope_parallel, "team-size-var") == 3);
  assert(number(outer, ompd_scope_parallel, "levels-var") == 0);
  assert(number(task, ompd_scope_task, "thread-num-var") == 2);
  assert(number(parent, ompd_scope_task, "thread-num-var") == 0);

  ompd_icv_id_t location = icv("lanework-task-location-var", ompd_scope_task);
  ompd_word_t value;
  const char *text;
  EXPECT(incompatible, ompd_get_icv_from_scope(task, ompd_scope_task, location, &value));
  EXPECT(bad_input, ompd_get_icv_from_scope(region, ompd_scope_parallel, location, &value));
  EXPECT(bad_input, ompd_get_icv_from_scope(task, ompd_scope_task, -1, &value));
  OK(ompd_get_icv_string_from_scope(task, ompd_scope_task, location, &text));
  expect_text(text, ";src/a.c;main;26;1;;");

  ompd_address_t address;
  ompd_frame_info_t exit, enter;
  OK(ompd_get_task_function(task, &address));
  assert(address.address == 0xf00);
  EXPECT(unsupported, ompd_get_task_frame(task, &exit, &enter));
  EXPECT(unsupported, ompd_get_tool_data(task, ompd_scope_task, &value, &address));

  EXPECT(bad_input, ompd_rel_task_handle((ompd_task_handle_t *)region));
  ompd_task_handle_t *all[] = {task, parent, before, implicit};
  for (int i = 0; i < 4; i++)
    OK(ompd_rel_task_handle(all[i]));
  OK(ompd_rel_parallel_handle(region));
  OK(ompd_rel_parallel_handle(outer));
}

int main(int count, char **arguments) {
  assert(count == 3);
  gpu.size = fread(gpu.bytes, 1, sizeof gpu.bytes, fopen(arguments[1], "rb"));
  is_cuda = !strcmp(arguments[2], "cuda");
  kind = is_cuda ? LANEWORK_OMPD_THREAD_ID_CUDA : LANEWORK_OMPD_THREAD_ID_AMD;
  id_size = is_cuda ? sizeof(lanework_ompd_cuda_id_t) : sizeof(lanework_ompd_amd_id_t);
  start();
  ids();
  states();
  tasks();
  OK(ompd_rel_address_space_handle(process));
  OK(ompd_rel_address_space_handle(device));
  OK(ompd_finalize());
  assert(allocated == 0);
}
