// Task graphs, and the limits of tasks on the device. lanework.h includes this.
#ifndef LANEWORK_TASKS_H
#define LANEWORK_TASKS_H

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

// LANEWORK_TASKGRAPH(id) { ... } is a taskgroup. The first time that a team meets one with this
// number, it records the tasks. Later it replays them, and skips the block.
#define LANEWORK_TASKGRAPH(id)                                                                     \
  for (int lanework_id_ = (id), lanework_step_ = 1 + LANEWORK_START_GRAPH_(lanework_id_);          \
       lanework_step_; LANEWORK_END_GRAPH_(lanework_id_), lanework_step_ = 0)                      \
    if (lanework_step_ == 1) {                                                                     \
    } else                                                                                         \
      _Pragma("omp taskgroup")

// 0 in a field stands for its default.
struct lanework_task_options {
  uint32_t at_once; // LANEWORK_TASKS_AT_ONCE: not 0 runs each task on the thread that makes it
  uint32_t tasks;   // LANEWORK_MAX_TASKS: how many tasks a team may have deferred
  uint32_t graphs;  // LANEWORK_MAX_GRAPHS: how many graphs a team may have
  uint32_t nodes;   // LANEWORK_MAX_GRAPH_NODES: how many tasks a graph may have
};

#pragma omp begin declare target
// The runtime reads this. Change it only through lanework_set_task_options.
__attribute__((weak)) struct lanework_task_options lanework_task_options;
#pragma omp end declare target

// On the host, while no kernel runs: sets the options of every device.
__attribute__((unused)) static inline void
lanework_set_task_options(struct lanework_task_options options) {
  lanework_task_options = options;
  for (int device = 0; device < omp_get_num_devices(); device++) {
#pragma omp target update to(lanework_task_options) device(device)
  }
}

#if defined(__NVPTX__) || defined(__AMDGPU__)

#pragma omp begin declare target
int32_t __kmpc_start_record_task(void *location, int32_t thread, int32_t flags, int32_t id);
void __kmpc_end_record_task(void *location, int32_t thread, int32_t flags, int32_t id);
// Forgets the team's graph, so that its next pass records it anew.
void lanework_reset_taskgraph(int id);
// Prints the team's graph in Graphviz's DOT. Returns 0 if there is no such graph.
int lanework_print_taskgraph(int id);
#pragma omp end declare target

#define LANEWORK_START_GRAPH_(id) __kmpc_start_record_task(0, 0, 0, id)
#define LANEWORK_END_GRAPH_(id) __kmpc_end_record_task(0, 0, 0, id)

#else

// The host records nothing, and runs the block each time.
#define LANEWORK_START_GRAPH_(id) ((void)(id), 1)
#define LANEWORK_END_GRAPH_(id) (void)0
__attribute__((unused)) static inline void lanework_reset_taskgraph(int id) { (void)id; }
__attribute__((unused)) static inline int lanework_print_taskgraph(int id) { return (void)id, 0; }

// Returns 1 if the variable is set.
static inline int lanework_read_variable_(const char *name, uint32_t least, uint32_t *value) {
  const char *text = getenv(name);
  if (!text || !*text)
    return 0;
  char *end;
  long long number = strtoll(text, &end, 10);
  if (*end || number < least || number > INT32_MAX) {
    fprintf(stderr, "lanework: %s must be a whole number from %u to %d, and is \"%s\"\n", name,
            least, INT32_MAX, text);
    exit(1);
  }
  *value = (uint32_t)number;
  return 1;
}

__attribute__((constructor)) static void lanework_read_environment_(void) {
  struct lanework_task_options options = lanework_task_options;
  int found = lanework_read_variable_("LANEWORK_TASKS_AT_ONCE", 0, &options.at_once);
  found += lanework_read_variable_("LANEWORK_MAX_TASKS", 1, &options.tasks);
  found += lanework_read_variable_("LANEWORK_MAX_GRAPHS", 1, &options.graphs);
  found += lanework_read_variable_("LANEWORK_MAX_GRAPH_NODES", 1, &options.nodes);
  if (found)
    lanework_set_task_options(options);
}

#endif

#ifdef __cplusplus
}
#endif
#endif
