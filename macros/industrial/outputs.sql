{% macro industrial_outputs() %}
    {{ return({
        'results': [
            'industrial_accuracy',
            'industrial_confusion',
            'industrial_errors',
            'industrial_importance',
            'industrial_samples',
            'industrial_shares',
            'industrial_tuning',
            'industrial_zones',
        ],
        'maps': ['industrial_maps'],
        'metrics': ['industrial_metrics'],
        'layers': ['industrial_tiles'],
    }) }}
{% endmacro %}
