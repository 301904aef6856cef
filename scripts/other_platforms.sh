#!/bin/bash
# Try w2v on Windows or on ARM, from x86-64 Linux: scripts/other_platforms.sh windows|arm
#
# It needs micromamba, and Debian's wine and wine64, or qemu-user. CI does not run it: emulation is
# slow. Each Python comes from conda-forge, and stays in build/platforms for the next run.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
home=$root/build/platforms/${1:?name a platform: windows or arm}
export PYTHONPATH=$root W2V_CACHE_DIR=$home/cache

# install CONDA_PLATFORM SITE_PACKAGES PIP_OPTION_OR_PACKAGE...
install() {
    [ -e "$home/ready" ] && return
    micromamba create --yes --quiet --platform "$1" --prefix "$home/python" -c conda-forge python=3.11
    local needed
    needed=$(sed -n '/^install_requires/,/^$/s/^ \+\([^;]*\).*/\1/p' setup.cfg)
    # shellcheck disable=SC2086
    python3 -m pip install -qq --target "$home/python/$2" --python-version 3.11 \
        --only-binary :all: "${@:3}" $needed pytest pytest-timeout
    touch "$home/ready"
}

# Wine wants pipes for the standard streams, and a Windows form of each path.
on_windows() {
    WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b" \
        PYTHONPATH=Z:$root W2V_CACHE_DIR=Z:$home/cache \
        wine "$home/python/python.exe" "$@" < <(printf %s "${INPUT-}") 2> >(cat >&2) | cat
}

on_arm() {
    qemu-aarch64 -cpu neoverse-n1 -L "$home/sysroot/aarch64-conda-linux-gnu/sysroot" \
        "$home/python/bin/python3.11" "$@"
}

main_commands() {
    w2v() { echo "+ w2v $*" && "$python" -m w2v "$@"; }
    local news=$home/python/Lib/site-packages/gensim/test/test_data/lee_background.cor
    cd "$(mktemp -d "$home/run-XXXX")"
    cp "$news" news.txt && cp "$root"/data/orders*.csv .
    words=(--tokenize words --lowercase)
    w2v phrases news.txt "${words[@]}" --save phrases.tsv -o joined.txt.gz
    w2v train 'news.*' "${words[@]}" --phrases phrases.tsv --epochs 9 --checkpoint run.w2v -o news.w2v -q
    w2v train news.txt --resume run.w2v -o news.vec -q
    w2v train joined.txt.gz --loss hs --arch cbow --subwords 3-5 --threads 32 --epochs 9 -o hs.w2v -q
    w2v train orders.csv --group-by order --item product --order-by time --dim 16 -o items.w2v -q
    w2v similar news.w2v "Prime Minister" -k 3
    INPUT=$'police fire\r\nman woman\r\n' w2v similarity news.vec
    INPUT="Goverment ministres" w2v embed hs.w2v | cut -c -60
    w2v convert news.vec news.bin && w2v info news.bin
    w2v eval analogies news.bin | tail -1
    w2v eval perplexity hs.w2v joined.txt.gz
    w2v eval next-item items.w2v orders-later.csv
    w2v recommend items.w2v spaghetti -k 3
    w2v train news.txt "${words[@]}" --preset best --epochs 3 -o best.w2v -q
    w2v measure news.txt "${words[@]}" --pair prime minister --runs 10 --epochs 3 -q
    cd "$root"
}

case $1 in
windows)
    python=on_windows
    install win-64 Lib/site-packages --platform win_amd64 \
        colorama gensim hypothesis matplotlib pandas pyarrow tzdata xopen
    main_commands
    on_windows -m pytest -q -p no:cacheprovider tests/compat tests/corpus tests/evaluate \
        tests/foreign tests/phrases tests/recommend tests/word2vec/models \
        tests/kernels/test_simd.py tests/tables tests/runs/test_checkpoints.py \
        tests/runs/test_warm_start.py tests/vectors -k "not flipped_bit" \
        --ignore tests/foreign/test_static.py  # model2vec does not load under Wine
    ;;
arm)
    [ -e "$home/ready" ] ||
        micromamba create --yes --quiet --platform linux-aarch64 --prefix "$home/sysroot" \
            -c conda-forge sysroot_linux-aarch64=2.28
    install linux-aarch64 lib/python3.11/site-packages \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64
    on_arm -m pytest -q -p no:cacheprovider --timeout 0 tests/kernels/test_simd.py \
        tests/kernels/test_sampling.py tests/word2vec/losses/test_gradients.py \
        -k "not (subwords or bands or wider)"  # the oracle of those is too slow here
    ;;
*)
    echo "name a platform: windows or arm" >&2 && exit 2
    ;;
esac
