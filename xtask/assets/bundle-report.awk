# Turns the figures of `bench` into Markdown: the times, their ratios, and the targets.

NR > 1 {
  key = $1 SUBSEP $2 SUBSEP $3 SUBSEP $4
  status[key] = $5
  if ($5 == "ok") {
    time[key] = $9
    shown[key] = sprintf("%.1f ±%.0f%%", $9, 100 * $10) ($6 ? ", " $6 " × " $7 : "")
  }
}

function cell(name, size, runtime, grid, key) {
  key = name SUBSEP size SUBSEP runtime SUBSEP grid
  return key in shown ? shown[key] : key in status ? status[key] : "-"
}

# Lanework's time over a rival's, or 0 if either has none.
function ratio(name, size, grid, rival, rival_grid, ours, theirs) {
  ours = time[name, size, "lanework", grid]
  theirs = time[name, size, rival, rival_grid]
  return ours > 0 && theirs > 0 ? ours / theirs : 0
}

function number(value) { return value ? sprintf("%.2f", value) : "-" }

function inverse(value) { return value ? 1 / value : 0 }

function judge(target, grid, value, holds, verdict) {
  verdict = !value ? "not measured" : simulated ? "not judged" : holds ? "yes" : "no"
  printf "| %s | %s | %s | %s |\n", target, grid, number(value), verdict
}

function judge_bandwidth(name, rival, grid, least, share) {
  share = inverse(ratio(name, size_list[size_count], grid, rival, "best"))
  judge(name ": at least " least " of " toupper(rival) "'s best bandwidth", grid, share, share >= least)
}

function judge_overheads(grid, names, count, i, value, logs, counted, worst, mean) {
  count = split("dot row_sums fork_join dynamic nested", names, " ")
  for (i = 1; i <= count; i++) {
    value = ratio(names[i], size_list[i == 1 || size_count == 1 ? 1 : 2], grid, "peer", grid)
    if (value) {
      logs += log(value)
      counted++
      if (value > worst) worst = value
    }
  }
  mean = counted ? exp(logs / counted) : 0
  judge("Small dot, row_sums, fork_join, dynamic, nested: geometric mean at most 0.5 of the peer's " \
        "time (" counted + 0 " of 5 measured)", grid, mean, mean <= 0.5)
  judge("None of those slower than the peer", grid, worst, worst <= 1)
}

# A construct's share of its program's time, without the empty kernel's.
function each(name, runtime, whole) {
  whole = time[name, repeats, runtime, "default"]
  if (!whole) return cell(name, repeats, runtime, "default")
  if (name != "empty") whole = (whole - time["empty", repeats, runtime, "default"]) / repeats
  return sprintf("%.3f", whole)
}

function print_kernels(g, s, k, name, size, grid) {
  print "\nEach cell has the median in microseconds, the interquartile range and the grid."
  print "The ratios are of Lanework's time to the other's.\n"
  print "| Kernel | Size | Grid | Lanework | Peer | CUDA | CUB | / peer | / CUDA | / CUB |"
  print "|---|---|---|---|---|---|---|---|---|---|"
  for (k = 1; k <= kernel_count; k++)
    for (s = 1; s <= size_count; s++)
      for (g = 1; g <= 2; g++) {
        name = kernel_list[k]; size = size_list[s]; grid = grids[g]
        printf "| %s | %s | %s | %s | %s | %s | %s | %s | %s | %s |\n", name, size, grid,
          cell(name, size, "lanework", grid), cell(name, size, "peer", grid),
          cell(name, size, "cuda", grid), cell(name, size, "cub", grid),
          number(ratio(name, size, grid, "peer", grid)), number(ratio(name, size, grid, "cuda", grid)),
          number(ratio(name, size, grid, "cub", grid))
      }
  print "\n| Target | Grid | Figure | Holds |\n|---|---|---|---|"
  for (g = 1; g <= 2; g++) {
    judge_bandwidth("triad", "cuda", grids[g], 0.99)
    judge_bandwidth("dot", "cub", grids[g], 0.95)
    judge_bandwidth("statistics", "cub", grids[g], 0.95)
    judge_overheads(grids[g])
  }
}

END {
  size_count = split(sizes, size_list, " ")
  kernel_count = split(kernels, kernel_list, " ")
  construct_count = split(constructs, construct_list, " ")
  split("default best", grids, " ")
  simulated = device ~ /simulator/
  print "Device: " (device ? device : "none that ran a kernel") "."
  if (simulated) print "These are NOT times: the simulator counts each warp instruction as a nanosecond."
  print "The peer is LLVM 19's runtime with clang 19, an older compiler than Lanework's."
  if (kernel_count) print_kernels()
  if (construct_count) print "\n| Construct, microseconds | Lanework | Peer |\n|---|---|---|"
  for (c = 1; c <= construct_count; c++) {
    name = construct_list[c]
    printf "| %s | %s | %s |\n", name, each(name, "lanework"), each(name, "peer")
  }
}
