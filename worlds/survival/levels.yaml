levels:
  - name: L0_0_minimal
    verbs: { MEDITATE: { enabled: false } }
  - name: L0_5_dual_resource
  - name: L1_full_observability
  - name: L2_partial_observability
    vision: { range: 0.5 }
  - name: L3_temporal_mechanics
    clock: { day_ticks: 24 }
