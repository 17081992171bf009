{% macro compare_outputs() %}
    {{ return({
        'results': [
            'compared_maps',
            'compared_tiles',
            'composite_ledger',
            'map_accuracy',
            'map_classes',
            'map_correspondence',
            'map_distribution',
            'map_pairs',
            'map_profiles',
            'map_risk',
            'map_risk_distribution',
            'map_risk_thresholds',
            'map_summary',
        ],
        'maps': ['composite_maps'],
        'metrics': ['compare_metrics'],
        'ledgers': ['composite_ledger'],
        'functions': [compare_functions],
    }) }}
{% endmacro %}
