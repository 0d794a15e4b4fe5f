"""Shell scripts that stand in for Slurm's commands. They run the tasks here, one after another."""

_OPTIONS = """
while :; do
    case $1 in
    --ntasks=*) export SLURM_NTASKS=${1#*=} ;;
    --*) ;;
    *) break ;;
    esac
    shift
done
"""
SLURM = {
    "sbatch": _OPTIONS + 'exec "$@"',
    "srun": _OPTIONS + 'for n in $(seq 0 $((SLURM_NTASKS - 1))); do SLURM_PROCID=$n "$@"; done',
}
