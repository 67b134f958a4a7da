//! The library's benchmarks: `cargo bench`. The race against other programs is in benches/race.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use lifeplane::engine::{Sparse, Window};
use lifeplane::format::Format;
use lifeplane::{CellValue, Edges, Engine, Options, Pattern, Universe, step_in_place};

/// The soups in one timing of `settle`.
const SETTLED_SOUPS: u64 = 1000;

fn soup(side: u32, seed: u64) -> Pattern {
    Pattern::soup(side, side, 0.5, seed).unwrap()
}

/// The classic answer: the next state waits in bit 1 until a second pass.
fn plain_step<T: Copy + From<u8> + Into<i64>>(board: &mut [Vec<T>]) {
    const AROUND: [(isize, isize); 8] =
        [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
    let height = board.len();
    let width = board[0].len();
    for y in 0..height {
        for x in 0..width {
            let mut live = 0;
            for (dx, dy) in AROUND {
                let x = x.wrapping_add_signed(dx);
                let y = y.wrapping_add_signed(dy);
                if x < width && y < height {
                    live += board[y][x].into() & 1;
                }
            }
            let old = board[y][x].into() as u8;
            board[y][x] = T::from(old | u8::from(live == 3 || live == 2 && old == 1) << 1);
        }
    }
    board.iter_mut().flatten().for_each(|cell| *cell = T::from((*cell).into() as u8 >> 1));
}

fn array_of<T: CellValue + From<u8> + Into<i64> + PartialEq>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("array/{}", std::any::type_name::<T>()));
    let [mut plain, mut ours] = [(); 2].map(|()| soup(1024, 1).to_rows::<T>().unwrap());
    plain_step(&mut plain);
    step_in_place(&mut ours).unwrap();
    assert!(plain == ours);
    group.throughput(Throughput::Elements(1 << 20));
    group.bench_function("plain loop", |bencher| bencher.iter(|| plain_step(black_box(&mut plain))));
    group.bench_function("step_in_place", |bencher| bencher.iter(|| step_in_place(black_box(&mut ours))));
}

fn array(criterion: &mut Criterion) {
    array_of::<i32>(criterion);
    array_of::<u8>(criterion);
}

fn dense(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("dense");
    for side in [2048, 16_384] {
        let torus = soup(side, 1).with_edges(Edges::Wrap).unwrap();
        let generations = (1 << 34) / u64::from(side).pow(2);
        for threads in [1, 2] {
            let options = Options::new().engine(Engine::Dense).threads(threads);
            let mut life = Universe::with_options(torus.clone(), options).unwrap();
            group.throughput(Throughput::Elements(1 << 34));
            group.bench_function(BenchmarkId::new(side.to_string(), threads), |bencher| {
                bencher.iter(|| life.advance(generations))
            });
        }
    }
}

fn hash_set(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hash set");
    let glider = Pattern::named("glider").unwrap();
    // The gliders fly in step, so the population is constant. They lie at every offset from the blocks.
    let mut random = fastrand::Rng::with_seed(1);
    let mut field = Vec::new();
    for slot in 0..240 * 240 {
        let left = 1000 * (slot % 240) + random.i64(0..900);
        let top = 1000 * (slot / 240) + random.i64(0..900);
        field.extend(glider.cells().unwrap().map(|(x, y)| (left + x, top + y)));
    }
    for (name, start, generations) in
        [("a glider", glider, 10_000), ("57,600 gliders", Pattern::from_cells(field), 1)]
    {
        let mut life = Sparse::new(&start).unwrap();
        group.throughput(Throughput::Elements(generations * start.population().to_u64().unwrap()));
        group.bench_function(name, |bencher| bencher.iter(|| life.advance(generations)));
    }
}

fn window(criterion: &mut Criterion) {
    const GENERATIONS: u64 = 10_000;
    let mut group = criterion.benchmark_group("window");
    let mut life = Window::new(&Pattern::named("glider").unwrap()).unwrap();
    group.throughput(Throughput::Elements(GENERATIONS));
    group.bench_function("a glider", |bencher| bencher.iter(|| life.advance(GENERATIONS)));
}

fn single_steps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("single step");
    for side in [10, 1000] {
        let field =
            (0..side * side).flat_map(|i| (0..3).map(move |x| (-20 - 9 * (i % side) + x, 9 * (i / side))));
        let start = Pattern::named("glider").unwrap().union(&field.collect());
        let mut life = Universe::new(start);
        life.advance(1).and(life.advance(1)).unwrap();
        let name = format!("a glider and {} blinkers", side * side);
        group.bench_function(name, |bencher| bencher.iter(|| life.advance(1).map(|()| life.population())));
    }
}

fn rle(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("rle");
    let soup = soup(4096, 1);
    let text = soup.to_string();
    group.throughput(Throughput::BytesDecimal(text.len() as u64));
    group.bench_function("read", |bencher| bencher.iter(|| text.parse::<Pattern>()));
    group.bench_function("write", |bencher| bencher.iter(|| soup.write(std::io::sink(), Format::Rle)));
}

fn settle(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("settle");
    let lidka = Pattern::named("lidka").unwrap();
    group.bench_function("lidka", |bencher| bencher.iter(|| Universe::new(lidka.clone()).settle(None)));

    // For comparison, if Golly is installed: merely running as many generations.
    let folder = tempfile::tempdir().unwrap();
    lidka.save(folder.path().join("lidka.rle")).unwrap();
    let mut bgolly = Command::new("bgolly");
    bgolly
        .args(["-a", "QuickLife", "-m", "29055", "-i", "29055", "lidka.rle"])
        .current_dir(&folder)
        .stdout(Stdio::null());
    if bgolly.status().is_ok() {
        group.bench_function("lidka run by bgolly", |bencher| bencher.iter(|| bgolly.status()));
    }

    // A forced engine leaves the work to the prover alone.
    group.throughput(Throughput::Elements(SETTLED_SOUPS));
    for (rule, forced) in [("B3/S23", Engine::Tiles), ("B3/S23:T32,32", Engine::Dense)] {
        let soup_of = |seed| soup(16, seed).shift(-8, -8).with_rule(rule.parse().unwrap());
        let soups: Vec<Pattern> = (0..SETTLED_SOUPS).map(soup_of).collect();
        for engine in [Engine::Auto, forced] {
            let settle = |soup: &Pattern| {
                Universe::with_options(soup.clone(), Options::new().engine(engine))?.settle(None)
            };
            group.bench_function(BenchmarkId::new(format!("16 x 16 soups in {rule}"), engine), |bencher| {
                bencher.iter(|| soups.iter().map(settle).for_each(|answer| drop(black_box(answer))));
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = array, dense, hash_set, window, single_steps, rle, settle
}
criterion_main!(benches);
