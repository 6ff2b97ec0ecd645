//! What the library says about sound records.

use device_rtl::abi::debug::{Field, Layout};
use device_rtl::openmp::state::controls::{
    CHUNK, DYNAMIC, MONOTONIC, SCHEDULE, SERIAL, Settings, THREADS,
};
use lanework_ompd_client::{Answers, Icv, Target, answers, listing};

use crate::image::{FUNCTION, GENERIC, Image, SPMD, Vendor};
use crate::{VENDORS, library};

pub const SPMD_LISTING: &str = "\
kernel at a.c:10, with 4 teams
teams 0-1: threads 0-31 work in parallel
  threads 0-31 are in the parallel region at a.c:11, of 32 threads
team 2: threads 0-30 wait at the barrier at a.c:14; thread 31 waits for a lock (0xbeef0)
  threads 0-31 are in the parallel region at a.c:11, of 32 threads
";

const GENERIC_LISTING: &str = "\
kernel at a.c:20, with 1 team
team 0: threads 0-2 work in parallel; thread 3 is idle; \
the initial thread waits for the end of the region at a.c:21
  threads 0-2 are in the parallel region at a.c:21, of 3 threads
  thread 1 is in the nested region at a.c:23, at level 2
  thread 2 runs the final task at a.c:26
";

fn generic(image: &Image) -> Vec<Answers> {
    answers(&library(), image, &image.generic_ids())
        .unwrap()
        .unwrap()
}

#[test]
fn the_listing_groups_threads_and_teams_in_any_order() {
    for vendor in VENDORS {
        let image = Image::new(vendor);
        let mut ids = image.all_ids();
        fastrand::Rng::with_seed(1).shuffle(&mut ids);
        let text = listing(&library(), &image, &ids).unwrap().unwrap();
        assert_eq!(text, [SPMD_LISTING, GENERIC_LISTING].concat());
    }
}

#[test]
fn ids_round_trip_and_other_threads_are_skipped() {
    for vendor in VENDORS {
        let image = Image::new(vendor);
        let found = generic(&image);
        assert!(
            found
                .iter()
                .map(|thread| thread.id)
                .eq(image.generic_ids().drain(..5))
        );
        assert!(found.iter().all(|thread| thread.round_trips));
    }
    let image = Image::new(Vendor::AmdWarps);
    let others = [
        (SPMD, 0, 1),
        (SPMD, 0, u64::MAX << 6),
        (SPMD, u64::MAX, 0),
        (9, 0, 0),
    ];
    let ids = others.map(|(launch, block, thread)| image.hardware_id(launch, block, thread));
    let text = listing(&library(), &image, &ids).unwrap().unwrap();
    assert_eq!(text, "no OpenMP thread is running\n");
}

#[test]
fn nested_regions_and_tasks_have_their_ancestors() {
    let found = generic(&Image::new(Vendor::Nvidia));
    let places = |thread: usize| {
        let task = found[thread].task.as_ref().unwrap();
        let ancestors = task.ancestors.iter().map(|a| (a.thread_num, a.team_size));
        let own = [
            task.thread_num,
            task.team_size,
            task.level,
            task.active_level,
        ];
        (own, Vec::from_iter(ancestors), task.depth)
    };
    assert_eq!(places(0), ([0, 3, 1, 1], vec![(0, 1), (0, 3)], 1));
    assert_eq!(places(1), ([0, 1, 2, 1], vec![(0, 1), (1, 3), (0, 1)], 2));
    assert_eq!(places(2), ([2, 3, 1, 1], vec![(0, 1), (2, 3)], 3));
    assert_eq!(found[3].task, None);
    assert_eq!(places(4), ([0, 1, 0, 0], vec![(0, 1)], 0));
    let child = found[2].task.as_ref().unwrap();
    assert!(child.is_explicit && child.is_final);
    assert_eq!(child.function, Some(FUNCTION));
    assert_eq!(child.location.as_deref(), Some("src/a.c:26"));
}

#[test]
fn a_main_thread_may_be_a_team_of_one() {
    let image = Image::new(Vendor::Nvidia);
    let (block, task) = (image.generic, image.nested);
    let initial = image.place(block, Field::BlockInitial);
    image.set(
        task,
        &[
            (Field::TaskGenerating, initial),
            (Field::TaskScheduling, initial),
        ],
    );
    image.set(
        task,
        &[
            (Field::TaskLevel, 1),
            (Field::TaskActiveLevel, 0),
            (Field::TaskThread, 4),
        ],
    );
    image.set(image.thread(block, 4), &[(Field::ThreadTask, task)]);
    let found = answers(&library(), &image, &[image.id(GENERIC, 0, 4)]);
    let main = found.unwrap().unwrap().remove(0);
    assert!(main.is_main && main.round_trips);
    assert_eq!(
        main.task.map(|task| (task.level, task.thread_num)),
        Some((1, 0))
    );
}

#[test]
fn icvs_follow_each_tasks_settings() {
    let image = Image::new(Vendor::Amd);
    let fields = [
        (THREADS, 9),
        (DYNAMIC, 1),
        (SERIAL, 1),
        (SCHEDULE, 3),
        (CHUNK, 5),
        (MONOTONIC, 1),
    ];
    let mut settings = Settings::DEFAULT.with_device(-1);
    for (field, value) in fields {
        settings = settings.with(field, value);
    }
    image.set(image.child, &[(Field::TaskSettings, settings.0)]);
    let found = generic(&image);
    let both = |name: &str| [0, 2].map(|thread| found[thread].icvs[name].clone());
    for (name, values) in [
        ("nthreads-var", [4, 9]),
        ("dyn-var", [0, 1]),
        ("max-active-levels-var", [1, 0]),
        ("default-device-var", [0, -1]),
        ("implicit-task-var", [1, 0]),
        ("thread-limit-var", [4, 4]),
        ("num-procs-var", [8, 8]),
    ] {
        assert_eq!(both(name), values.map(Icv::Number), "{name}");
    }
    let schedules = ["static,1", "monotonic:guided,5"].map(|text| Icv::Text(text.into()));
    assert_eq!(both("run-sched-var"), schedules);
}

#[test]
fn fields_are_found_through_the_images_table() {
    let mut layout = Layout::CURRENT;
    layout.fields.iter_mut().for_each(|place| place.offset *= 2);
    for size in [
        &mut layout.block_size,
        &mut layout.thread_size,
        &mut layout.task_size,
    ] {
        *size *= 2;
    }
    let moved = Image::with_layout(Vendor::Amd, layout);
    let text = listing(&library(), &moved, &moved.generic_ids()).unwrap();
    assert_eq!(text.unwrap(), GENERIC_LISTING);
}

#[test]
fn an_unchecked_image_has_no_listing() {
    struct Unchecked;
    impl Target for Unchecked {
        fn symbol(&self, _: &str) -> Option<u64> {
            None
        }
        fn read(&self, _: u64, _: &mut [u8]) -> bool {
            false
        }
    }
    let ids = Image::new(Vendor::Amd).generic_ids();
    assert_eq!(listing(&library(), &Unchecked, &ids).unwrap(), None);
}
