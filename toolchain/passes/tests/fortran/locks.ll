; PASSES: lanework-fortran<locks>
target triple = "nvptx64-nvidia-cuda"

; CHECK: @"_gomp_critical_user_tally$var" = common global
@.gomp_critical_user_tally.var = common global [8 x i32] zeroinitializer
